const FIRST_MS = 400;
const MOST_MS = 10_000;

/** The wait after a number of earlier waits. It is spread, so that a server's clients do not all come back at once. */
export const backOffMs = (waits: number): number =>
  Math.min(FIRST_MS * 2 ** waits, MOST_MS) * (0.5 + Math.random() / 2);
