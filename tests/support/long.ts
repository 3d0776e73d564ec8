/** Whether this is `npm run test:long`, in which generated tests try five times as many cases, and slow tests run too. */
export const IS_LONG = process.env.npm_lifecycle_event === 'test:long';

/** Options for a property test. `SEED` and `RUNS` choose other cases. */
export const cases = (usually) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: Number(process.env.RUNS ?? usually * (IS_LONG ? 5 : 1)),
  endOnFailure: true,
});
