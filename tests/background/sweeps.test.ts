import { expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { startApp } from '../support/app.ts';
import { IS_LONG } from '../support/long.ts';

const FOLLOWERS = 340;

const CHANGES = {
  'is deleted': [(owner) => owner.deleteAccount(), 0],
  'goes public': [(owner) => owner.update({ isPrivate: false }), FOLLOWERS],
};

test.each(IS_LONG ? Object.keys(CHANGES) : ['is deleted'])(
  'when an account with seven batches of requests %s, its sweep is seven events in a lane of their own',
  async (change) => {
    const [act, followsLeft] = CHANGES[change];
    // The relay sends each batch again while it is still running, and a second worker takes the copy.
    const app = await startApp({ OUTBOX_RETRY_MS: '10' });
    await app.startWorkers();
    const owner = await app.signUp('owner', { isPrivate: true });
    await importRows(app.config, {
      follows: Array.from({ length: FOLLOWERS }, (_, follower) => ({
        follower,
        followee: owner.subject,
        state: 'requested',
      })),
    });
    await act(owner);
    await app.drain();
    await expect
      .poll(() => app.metric('fanline_events_total{lane="sweep",result="done"}'), { timeout: 5000 })
      .toBe(7);
    expect(await app.sql('SELECT FROM relationships WHERE state = 2')).toHaveLength(followsLeft);
    expect(await app.sql('SELECT FROM relationships WHERE state = 1')).toEqual([]);
    expect(await app.cli(['audit'])).toMatchObject({ exitCode: 0 });
  },
);
