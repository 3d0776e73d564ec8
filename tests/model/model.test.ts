import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readsOn } from '../stores/replicas.ts';
import { readLog } from '../support/activity.ts';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { cases } from '../support/long.ts';
import { useCheck } from '../support/moderation.ts';
import { actions, moderationActions, spaceActions } from './actions.ts';
import { TINY, World } from './world.ts';

const app = useApp({ ...TINY, ...(await useCheck()) });

test('whatever accounts do, every feed, list and count equals the model', async () => {
  const mixes = [
    fc.array(actions, { minLength: 45, maxLength: 65 }),
    fc.array(spaceActions, { minLength: 15, maxLength: 25 }),
    fc.array(moderationActions, { minLength: 6, maxLength: 9 }),
  ];
  const script = fc.array(fc.tuple(...mixes), {
    minLength: 3,
    maxLength: 3,
  });
  await fc.assert(
    fc.asyncProperty(fc.noBias(script), fc.integer({ min: 2, max: 4 }), async (stretches, pageSize) => {
      const world = await new World(app).populate();
      for (const stretch of stretches) {
        for (const action of stretch.flat()) await world.perform(action);
        await app.drain();
        await world.compare(pageSize);
      }
    }),
    cases(4),
  );
  // Otherwise the SQL fallback alone could have passed this test. It serves most reads of a rare kind, and every last page.
  expect((await app.metric(TIMELINE_READS)) / (await app.metric('fanline_feed_reads_total'))).toBeGreaterThan(
    0.3,
  );
  expect(await app.metric('fanline_posts_delivered_total{way="pulled"}')).toBeGreaterThan(20);
  expect(await app.metric('fanline_posts_delivered_total{way="pushed"}')).toBeGreaterThan(20);
  // Likewise, the executor and the replica that this run is for must have taken part.
  const executor = app.split ? 'gateway' : app.config.EXECUTOR;
  expect(await app.metric(`fanline_operations_total{executor="${executor}"}`)).toBeGreaterThan(500);
  expect((await app.metric(readsOn(1))) > 500).toBe(app.config.DATABASE_REPLICA_URLS.length > 0);
  expect(await app.sql(`SELECT FROM inbox_items WHERE key LIKE 'POSTED%' AND ring > 0`)).not.toEqual([]);
  const { events } = await readLog(app, { types: ['vote.removed', 'poll.ended', 'post.expired'] });
  expect(new Set(events.map(({ type }) => type)).size).toBe(3);
  expect(await app.sql(`SELECT FROM inbox_items WHERE key LIKE 'POLL_ENDED%'`)).not.toEqual([]);
  expect(await app.sql('SELECT FROM feed_markers')).not.toEqual([]);
  const made = await app.sql('SELECT DISTINCT action FROM decisions ORDER BY action');
  expect(made.map(({ action }) => action).join(' ')).toBe('DISMISS HOLD LABEL LIMIT REMOVE RESTORE SUSPEND');
  expect(await app.cli(['audit'])).toMatchObject({ exitCode: 0 });
}, 1_800_000);
