// A follow is held at two points of its transaction while its target goes private.
import { expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { until } from '../support/launch.ts';
import { countWaiting, hold, untilWaiting } from '../support/locks.ts';

const app = useApp({}, { workers: false });

const WAYS_TO_GO_PRIVATE = {
  updateAccount: (owner) => owner.update({ isPrivate: true }),
  'an import': ({ subject }) => importRows(app.config, { users: [{ subject, is_private: true }] }),
};

test.each(Object.keys(WAYS_TO_GO_PRIVATE))(
  'a follow that is still waiting when %s has made its target private is a request',
  async (way) => {
    const [fan, owner] = await app.signUpAll('fan', 'owner');
    const lock = await hold(app, 'INSERT INTO following_counts (user_id) VALUES ($1)', fan.rowId);
    const following = fan.follow(owner);
    await untilWaiting(app);
    await WAYS_TO_GO_PRIVATE[way](owner);
    await lock.release();
    expect((await following).user.relationship).toMatchObject({ following: false, requested: true });
  },
);

test.each(Object.keys(WAYS_TO_GO_PRIVATE))(
  '%s answers only after a follow that has found the account public has committed',
  async (way) => {
    const [fan, owner] = await app.signUpAll('fan', 'owner');
    await fan.act('mute', owner);
    const lock = await hold(app, 'SELECT FROM relationships WHERE user_id = $1 FOR UPDATE', fan.rowId);
    const following = fan.follow(owner);
    await untilWaiting(app);
    let hasAnswered = false;
    const closing = WAYS_TO_GO_PRIVATE[way](owner).then(() => (hasAnswered = true));
    await until(async () => hasAnswered || (await countWaiting(app)) === 2);
    const answeredFirst = hasAnswered;
    await lock.release();
    await closing;
    expect([answeredFirst, (await following).user.relationship.following]).toEqual([false, true]);
  },
);
