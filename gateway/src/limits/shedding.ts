import { Refusal } from '@fanline/platform';
import { OperationTypeNode } from 'graphql';

// Turns of the event loop are kept short. Node accepts one connection in each turn, so under long turns new requests
// would queue in the kernel, where they can be neither counted nor refused.
export const QUERIES_PER_TURN = 8;
// A queue that clears within this time was a burst. One that does not is an overload, and is kept short.
const BURST_MS = 1000;
export const WAITING_IN_OVERLOAD = 64;

const busy = (): Refusal => new Refusal('UNAVAILABLE', 'The server is busy; send the request again');

/** Refuses at once what would only queue, so that the other operations keep their speed. */
export class Shedding {
  #inFlight = 0;
  #startedThisTurn = 0;
  readonly #waiting: (() => void)[] = [];
  #waitingSince = 0;
  #refusedAt = -Infinity;

  constructor(private readonly mostInFlight: number) {}

  readonly #nextTurn = (): void => {
    const next = this.#waiting.splice(0, QUERIES_PER_TURN);
    this.#startedThisTurn = next.length;
    if (next.length > 0) setImmediate(this.#nextTurn);
    for (const start of next) start();
  };

  #takeTurn(): Promise<void> | void {
    if (this.#startedThisTurn < QUERIES_PER_TURN) {
      if (this.#startedThisTurn++ === 0) setImmediate(this.#nextTurn);
      return;
    }
    const now = performance.now();
    // A queue that empties for a moment in an overload has not earned another burst.
    if (this.#waiting.length === 0 && now - this.#refusedAt > BURST_MS) this.#waitingSince = now;
    if (this.#waiting.length >= WAITING_IN_OVERLOAD && now - this.#waitingSince > BURST_MS) {
      this.#refusedAt = now;
      throw busy();
    }
    return new Promise((start) => this.#waiting.push(start));
  }

  /** Only queries wait, since a client loses nothing by sending one again. */
  async run<Result>(kind: OperationTypeNode, work: () => Promise<Result>): Promise<Result> {
    if (this.#inFlight >= this.mostInFlight) throw busy();
    this.#inFlight++;
    try {
      if (kind === OperationTypeNode.QUERY) await this.#takeTurn();
      return await work();
    } finally {
      this.#inFlight--;
    }
  }
}
