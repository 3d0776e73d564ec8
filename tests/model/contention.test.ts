import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { cases } from '../support/long.ts';
import { conflictingActions } from './actions.ts';
import { Race } from './race.ts';
import { TINY } from './world.ts';

const app = useApp(TINY);
const { seed: SEED, numRuns: ROUNDS } = cases(5);
const [CLIENTS, ACTIONS_EACH, ROUNDS_IN_ONE_WORLD] = [8, 20, 2];

test(
  'when clients race on the same accounts and posts, all that is derived ends equal to the truth',
  async () => {
    const script = fc.sample(fc.noBias(conflictingActions), {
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
    expect(await app.metric(TIMELINE_READS)).toBeGreaterThan(10 * ROUNDS);
    expect((await app.cli(['audit'])).stdout).toMatch(/Differences: 0\./);
  },
  ROUNDS * 24_000,
);
