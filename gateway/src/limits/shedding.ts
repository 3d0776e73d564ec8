import { performance } from 'node:perf_hooks';
import { Refusal } from '@fanline/platform';
import { OperationTypeNode } from 'graphql';

const WINDOW_MS = 1000;
const SATURATED = 0.95;
// Enough to keep a process busy. More would only wait, and slow the event loop until it hardly accepts a connection.
export const QUERIES_WHEN_SATURATED = 128;

/** Refuses at once what would only queue, so that the other operations keep their speed. */
export class Shedding {
  #operations = 0;
  #queries = 0;
  #window = { startedAt: performance.now(), usage: performance.eventLoopUtilization(), wasSaturated: false };

  constructor(private readonly mostInFlight: number) {}

  /** A short burst, or many operations that wait for something slow, is no overload. */
  #isSaturated(): boolean {
    const now = performance.now();
    if (now - this.#window.startedAt >= WINDOW_MS) {
      const { utilization } = performance.eventLoopUtilization(this.#window.usage);
      this.#window = {
        startedAt: now,
        usage: performance.eventLoopUtilization(),
        wasSaturated: utilization > SATURATED,
      };
    }
    return this.#window.wasSaturated;
  }

  /** Queries go first, since a client loses nothing by sending one again. An unknown kind counts as one. */
  async run<Result>(kind: OperationTypeNode | undefined, work: () => Promise<Result>): Promise<Result> {
    const asQuery = Number((kind ?? OperationTypeNode.QUERY) === OperationTypeNode.QUERY);
    const isCrowded = this.#isSaturated() && asQuery > 0 && this.#queries >= QUERIES_WHEN_SATURATED;
    if (isCrowded || this.#operations >= this.mostInFlight)
      throw new Refusal('UNAVAILABLE', 'The server is busy; send the request again');
    this.#operations++;
    this.#queries += asQuery;
    try {
      return await work();
    } finally {
      this.#operations--;
      this.#queries -= asQuery;
    }
  }
}
