import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { actions } from '../model/actions.ts';
import { compareWebhooks } from '../model/compare-activity.ts';
import { Race } from '../model/race.ts';
import { TINY, World } from '../model/world.ts';
import { readsOn } from '../stores/replicas.ts';
import { TIMELINE_READS } from '../support/app.ts';
import { until } from '../support/launch.ts';
import { useCheck } from '../support/moderation.ts';
import { FAULTS, LATE_COMMIT_TRIGGER } from './faults.ts';
import { System } from './system.ts';

const CHECK = await useCheck();
const NAMES = Object.keys(FAULTS);
const IS_FULL = process.env.npm_lifecycle_event === 'test:faults';
const SEED = Number(process.env.SEED ?? (IS_FULL ? Date.now() % 1e6 : 1));
const FAULT_COUNT = Number(process.env.FAULTS ?? (IS_FULL ? 133 : NAMES.length));
const ACTIONS = Number(process.env.ACTIONS ?? (IS_FULL ? 63_000 : 1500));
/** Each world has one client. The racers share one more. */
const [WORLDS, RACERS] = IS_FULL ? [7, 3] : [3, 2];
const CLIENTS = WORLDS + RACERS;
const MOST_POSTS = 60;
/** What served the reads of the comparisons. */
const SERIES = {
  pagesCompared: 'fanline_feed_reads_total',
  fromTimelines: TIMELINE_READS,
  belowFloor: 'fanline_feed_reads_total{source="floor"}',
  queriesCompared: 'fanline_operations_total',
  byApolloGateway: 'fanline_operations_total{executor="gateway"}',
  fromReplica: readsOn(1),
};

test(
  'under every kind of fault, nothing acknowledged is lost, nothing revoked is shown, and all ends exact',
  async () => {
    console.log(`Fault run with SEED=${SEED}: ${FAULT_COUNT} faults, at least ${ACTIONS} actions`);
    const system = await new System().boot({ ...TINY, ...CHECK });
    onTestFinished(() => system.shutDown());
    await system.sql(LATE_COMMIT_TRIGGER);
    const random = seededRandom(SEED);
    const logs = () => system.processes.map((process) => process.log).join('');
    const tally = { actions: 0, faults: 0 };

    const attempt = (request) => system.unlessHeld(() => system.attempt(request));
    const newWorld = (index) => new (index < WORLDS ? World : Race)(system, attempt).populate();
    const worlds = await Promise.all(Array.from({ length: WORLDS + 1 }, (_, index) => newWorld(index)));
    const retired = [];
    const scripts = Array.from({ length: CLIENTS }, (_, index) =>
      fc.sample(fc.noBias(actions), { seed: SEED + index, numRuns: 20_000 }),
    );
    const positions = scripts.map(() => 0);

    async function compareAll(all, isInFull = () => true) {
      await system.drain();
      const read = () => Promise.all(Object.values(SERIES).map((series) => system.metric(series)));
      const before = await read();
      for (let at = 0; at < all.length; at += CLIENTS)
        await Promise.all(
          all.slice(at, at + CLIENTS).map((world) => world.compare(5, world.seats.filter(isInFull))),
        );
      const after = await read();
      for (const [at, name] of Object.keys(SERIES).entries())
        tally[name] = (tally[name] ?? 0) + after[at] - before[at];
    }

    let order = [];
    while (tally.faults < FAULT_COUNT) {
      if (order.length === 0)
        order = NAMES.map((name) => [random(), name])
          .toSorted(([a], [b]) => a - b)
          .map(([, name]) => name);
      const name = order.pop();
      let running = true;
      const clients = Promise.all(
        scripts.map(async (script, index) => {
          const world = worlds[Math.min(index, WORLDS)];
          while (running) {
            await world.perform(script[positions[index]++ % script.length]);
            tally.actions++;
          }
        }),
      ).finally(() => (running = false));
      const reach = (count) => until(() => !running || tally.actions >= count);
      const meanwhile = () => reach(tally.actions + 8 * CLIENTS);
      const breaking = (async () => {
        await reach(Math.max(tally.actions + CLIENTS, ((tally.faults + 0.5) * ACTIONS) / FAULT_COUNT));
        await FAULTS[name](system, meanwhile, random);
        // The comparison follows soon, since later follows would drop the timelines that the fault may have harmed.
        await reach(Math.max(tally.actions + CLIENTS, tally.faults + 1 === FAULT_COUNT ? ACTIONS : 0));
      })().finally(() => (running = false));
      try {
        for (const { reason } of await Promise.allSettled([clients, breaking])) if (reason) throw reason;
        // To save time, the short run compares every home feed, and all else for a third of the accounts in turn.
        await compareAll(worlds, (_me, seat) => IS_FULL || seat % 3 === tally.faults % 3);
      } catch (error) {
        throw new Error(`SEED=${SEED}, fault ${tally.faults + 1} (${name}): ${error.message}\n${logs()}`, {
          cause: error,
        });
      }
      for (const [index, world] of worlds.entries()) {
        if (world.model.posts.length > MOST_POSTS)
          retired.push(...worlds.splice(index, 1, await newWorld(index)));
      }
      system.receiver.requests.length = 0;
      if (++tally.faults % NAMES.length === 0) console.log(JSON.stringify(tally));
    }

    await compareAll([...retired, ...worlds]);
    tally.repeatedRequests = system.repeatedRequests;
    tally.webhooks = await compareWebhooks(system, attempt, system.receiver);
    expect((await system.cli(['audit'])).stdout).toMatch(/Differences: 0\./);
    expect(logs()).toBe('');
    // Otherwise the fallback alone could have passed. No timeline serves a feed's last page or one below its floor, and the
    // share of those depends on how long the feeds happen to grow.
    expect(tally.fromTimelines / (tally.pagesCompared - tally.belowFloor)).toBeGreaterThan(0.8);
    expect(tally.fromTimelines).toBeGreaterThan(10 * FAULT_COUNT);
    expect(Math.min(tally.byApolloGateway, tally.fromReplica) / tally.queriesCompared).toBeGreaterThan(0.2);
    console.log(`Passed with SEED=${SEED}: ${JSON.stringify(tally)}`);
  },
  IS_FULL ? 4 * 3_600_000 : 900_000,
);
