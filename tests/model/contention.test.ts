import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { cases } from '../support/long.ts';
import { useCheck } from '../support/moderation.ts';
import { accountChanges, conflictingActions, followsAndPosts, spaceActions } from './actions.ts';
import { Race } from './race.ts';
import { TINY } from './world.ts';

const app = useApp({ ...TINY, ...(await useCheck()) });
const { seed: SEED, numRuns: ROUNDS } = cases(3);
const [CLIENTS, ACTIONS_EACH, ROUNDS_IN_ONE_WORLD] = [8, 20, 2];

// The number is how many pages timelines must serve in a round, or the fallback alone could have passed the test. A short
// feed is read from Postgres, and deletions keep feeds short.
test.each([
  ['follows, blocks and privacy switches', followsAndPosts, 10],
  ['every kind of write', conflictingActions, 10],
  ['decisions, suspensions, renames and deletions of accounts', accountChanges, 1],
  ['memberships, roles and posts in spaces', spaceActions, 1],
])(
  'all that is derived ends equal to the truth when clients race with %s',
  async (_name, actions, leastFromTimelines) => {
    const readsBefore = await app.metric(TIMELINE_READS);
    const script = fc.sample(fc.noBias(actions), {
      seed: SEED,
      numRuns: ROUNDS * CLIENTS * ACTIONS_EACH,
    });
    let race;
    for (let round = 0; round < ROUNDS; round++) {
      if (round % ROUNDS_IN_ONE_WORLD === 0) race = await new Race(app).populate();
      await Promise.all(
        Array.from({ length: CLIENTS }, async () => {
          for (const action of script.splice(0, ACTIONS_EACH)) await race.perform(action);
        }),
      );
      await app.drain();
      await race.compare(4);
    }
    expect((await app.metric(TIMELINE_READS)) - readsBefore).toBeGreaterThan(leastFromTimelines * ROUNDS);
    expect((await app.cli(['audit'])).stdout).toMatch(/Differences: 0\./);
  },
  ROUNDS * 60_000,
);
