import { Busy } from '../errors/errors.ts';

// A queue that clears within this time was a burst. One that does not is an overload, and is kept short.
const BURST_MS = 1000;
export const WAITING_IN_OVERLOAD = 64;

interface Waiter {
  start(release: () => void): void;
  refuse(error: Busy): void;
  deadline?: NodeJS.Timeout;
}

export interface Places {
  /** What waits for them, as the log is to name it. */
  name: string;
  /** How many may hold a place at once: in all, and of one client. */
  all: number;
  each: number;
  /** Whoever has waited this long is refused. */
  longestWaitMs?: number;
  /** In an overload, a client with this many waiting is refused at once. */
  waitingEach?: number;
  /** Set if a queue that lasts is not to be cut short. */
  isPatient?: boolean;
}

/** Shares a few places between clients. They are served in turn, and the one with the most waiting is refused first. */
export class FairQueue<Client> {
  #taken = 0;
  readonly #takenBy = new Map<Client, number>();
  /** In the order in which the clients are served. No list is empty. */
  readonly #waiting = new Map<Client, Waiter[]>();
  #length = 0;
  #waitingSince = 0;
  #refusedAt = -Infinity;

  constructor(private readonly places: Places) {}

  #busy(): Busy {
    return new Busy(`too many ${this.places.name} are waiting`);
  }

  #hasPlaceFor(client: Client): boolean {
    return this.#taken < this.places.all && (this.#takenBy.get(client) ?? 0) < this.places.each;
  }

  #occupy(client: Client): () => void {
    this.#taken++;
    this.#takenBy.set(client, (this.#takenBy.get(client) ?? 0) + 1);
    return () => {
      this.#taken--;
      const left = (this.#takenBy.get(client) ?? 1) - 1;
      if (left === 0) this.#takenBy.delete(client);
      else this.#takenBy.set(client, left);
      this.#startNext();
    };
  }

  #remove(client: Client, index: number): Waiter {
    const own = this.#waiting.get(client) ?? [];
    const waiter = own.splice(index, 1)[0] as Waiter;
    if (own.length === 0) this.#waiting.delete(client);
    clearTimeout(waiter.deadline);
    this.#length--;
    return waiter;
  }

  #startNext(): void {
    for (const [client, own] of this.#waiting) {
      if (!this.#hasPlaceFor(client)) continue;
      this.#remove(client, 0).start(this.#occupy(client));
      if (this.#waiting.delete(client)) this.#waiting.set(client, own);
      return;
    }
  }

  /** Refuses the newest waiter of the client with the most. False if none has clearly more than the given client. */
  #makeRoomFor(client: Client): boolean {
    let most = (this.#waiting.get(client)?.length ?? 0) + 1;
    let greediest: [Client] | undefined;
    for (const [other, { length }] of this.#waiting) if (length > most) [most, greediest] = [length, [other]];
    if (greediest) this.#remove(greediest[0], -1).refuse(this.#busy());
    return greediest !== undefined;
  }

  /** Gives the function that frees the place, at once if there is one. */
  take(client: Client): Promise<() => void> | (() => void) {
    if (this.#hasPlaceFor(client)) return this.#occupy(client);
    const now = performance.now();
    // A queue that empties for a moment in an overload has not earned another burst.
    if (this.#length === 0 && now - this.#refusedAt > BURST_MS) this.#waitingSince = now;
    if (!this.places.isPatient && now - this.#waitingSince > BURST_MS) {
      const hasItsShare = (this.#waiting.get(client)?.length ?? 0) >= (this.places.waitingEach ?? Infinity);
      if (hasItsShare || this.#length >= WAITING_IN_OVERLOAD) {
        this.#refusedAt = now;
        if (hasItsShare || !this.#makeRoomFor(client)) throw this.#busy();
      }
    }
    return new Promise((start, refuse) => {
      const own = this.#waiting.get(client) ?? [];
      const waiter: Waiter = { start, refuse };
      own.push(waiter);
      this.#waiting.set(client, own);
      this.#length++;
      if (this.places.longestWaitMs === undefined) return;
      waiter.deadline = setTimeout(
        () => this.#remove(client, own.indexOf(waiter)).refuse(this.#busy()),
        this.places.longestWaitMs,
      );
    });
  }
}
