// For what can happen to every request, such as a refused token. A line for each would flood the log.
import { oncePer } from '../process/once-per.ts';
import type { Runtime } from './runtime.ts';

const EVERY_MS = 10_000;
/** A client can choose part of a cause, so further ones are counted together. */
const MOST_CAUSES = 10;
const LONGEST_CAUSE = 300;

/** By message and cause, how often it has happened since its last line. */
const countsOf = oncePer((_log: Runtime['log']) => new Map<string, Map<string, number>>());

/** Logs the first time at once, and then one line with a count every ten seconds for as long as it goes on. */
export function logCounted({ log }: Pick<Runtime, 'log'>, message: string, givenCause: string): void {
  const counts = countsOf(log).get(message) ?? new Map<string, number>();
  countsOf(log).set(message, counts);
  const shortCause = givenCause.slice(0, LONGEST_CAUSE);
  const cause = counts.has(shortCause) || counts.size < MOST_CAUSES ? shortCause : 'other causes';
  const write = (): unknown => {
    const count = counts.get(cause);
    if (!count) return counts.delete(cause);
    log.warn({ cause, count }, message);
    counts.set(cause, 0);
    return setTimeout(write, EVERY_MS).unref();
  };
  const earlier = counts.get(cause);
  counts.set(cause, (earlier ?? 0) + 1);
  if (earlier === undefined) write();
}
