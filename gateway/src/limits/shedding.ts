import { Busy, FairQueue } from '@fanline/platform';
import { OperationTypeNode } from 'graphql';

// Turns of the event loop are kept short. Node accepts one connection in each turn, so under long turns new requests
// would queue in the kernel, where they can be neither counted nor refused.
export const QUERIES_PER_TURN = 8;

/** Refuses at once what would only queue, so that the other operations keep their speed. */
export class Shedding {
  #inFlight = 0;
  readonly #turn = new FairQueue<unknown>({ name: 'queries', all: QUERIES_PER_TURN, each: QUERIES_PER_TURN });
  readonly #startedThisTurn: (() => void)[] = [];

  constructor(private readonly mostInFlight: number) {}

  readonly #leave = (): void => {
    this.#inFlight--;
  };

  readonly #nextTurn = (): void => {
    for (const release of this.#startedThisTurn.splice(0)) release();
  };

  /** Gives the function to call when the operation has ended. Only queries wait, since a client loses nothing by sending one again. */
  async enter(kind: OperationTypeNode, client: unknown): Promise<() => void> {
    if (this.#inFlight >= this.mostInFlight && !this.#turn.makeRoomFor(client))
      throw new Busy('MAX_IN_FLIGHT is reached');
    this.#inFlight++;
    try {
      if (kind === OperationTypeNode.QUERY && this.#startedThisTurn.push(await this.#turn.take(client)) === 1)
        setImmediate(this.#nextTurn);
      return this.#leave;
    } catch (error) {
      this.#leave();
      throw error;
    }
  }
}
