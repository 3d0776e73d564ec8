/** Uniform in [0, 1), and the same for the same seed: the Park-Miller generator. */
export function seededRandom(seed: number): () => number {
  const modulus = 2 ** 31 - 1;
  let state = ((Math.abs(seed) * 7919 + 104_729) % (modulus - 1)) + 1;
  return () => {
    state = (state * 48_271) % modulus;
    return (state - 1) / (modulus - 1);
  };
}

/** Picks from 0 to count - 1, with a chance that falls as 1/rank. */
export const skewedPicker =
  (count: number, random: () => number): (() => number) =>
  () =>
    Math.min(count - 1, Math.floor((count + 1) ** random()) - 1);
