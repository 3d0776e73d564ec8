// Callers share a process by the work that they cause. While a caller has caused little, each step of its operations runs at
// once. Once it has caused much, its steps run in short rounds, and it rests between those while others are being served.
// So nobody waits long behind it, and it can still use a server that is idle.
import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { pause } from '../process/pause.ts';
import { FairQueue } from './fair-queue.ts';

/** Work is counted in milliseconds of CPU, and a caller's count halves in this time. */
const HALF_LIFE_MS = 1000;
/** A caller is heavy above this count, which a steady 7% of a core reaches. */
export const HEAVY_MS = 100;
/** The work of one round: beside other callers, and with the process to itself. */
export const [ROUND_MS, ROUND_ALONE_MS] = [2, 12];
const ROUNDS_AT_ONCE = 3;
/** A round does not wait longer for its steps, since one may be waiting for a step of the next round. */
const LONGEST_ROUND_MS = 50;
const LONGEST_REST_MS = 1000;
/** How long after a light caller's operation the heavy ones go on leaving room. */
const COMPANY_MS = 1000;

export interface Step {
  /** When its operation began. */
  since: number;
  work(): number;
  /** True if it has given up, and must not run. `isBehind` tells whether an older operation of the caller has steps left. */
  leaves(now: number, isBehind: boolean): boolean;
  /** Never rejects. */
  run(): Promise<unknown>;
}

/** One caller's part of a process. */
export class Share {
  /** Its operations that have been let in and have not ended. */
  inFlight = 0;
  #work = 0;
  #workAt = 0;
  #restsUntil = 0;
  #waiting: Step[] = [];
  readonly #running = new Map<Step, Promise<unknown>>();
  #line = Promise.resolve();
  #isServing = false;
  #isTiming = false;
  #id?: string;

  constructor(private readonly shares: Shares) {}

  /** Names the share to a subgraph in another process, and tells nothing of the caller. */
  get id(): string {
    return (this.#id ??= randomUUID());
  }

  /** As of the last charge. */
  get isHeavy(): boolean {
    return this.#work > HEAVY_MS;
  }

  /** Whether a new operation must wait for a round. It must too if the start of another has not been charged yet. */
  get isBehind(): boolean {
    return this.isHeavy || this.#isTiming;
  }

  charge(work: number): void {
    const now = performance.now();
    this.#work *= 2 ** ((this.#workAt - now) / HALF_LIFE_MS);
    this.#workAt = now;
    if (this.isHeavy)
      this.#restsUntil = Math.min(
        Math.max(this.#restsUntil, now) + this.shares.slowdown * work,
        now + LONGEST_REST_MS,
      );
    this.#work += work;
  }

  /**
   * Charges the time until the process next waits for something. That covers work which nobody counts, such as parsing,
   * validating, planning and compiling. Call it after an `await`: Node then runs all other promise callbacks before the tick.
   */
  chargeUntilIdle(): void {
    if (this.#isTiming) return;
    this.#isTiming = true;
    const startedAt = performance.now();
    process.nextTick(() => {
      this.#isTiming = false;
      this.charge(performance.now() - startedAt);
    });
  }

  /** Notes that an operation has come, and brings `isHeavy` up to date. */
  arrive(): void {
    this.charge(0);
    if (!this.isHeavy) this.shares.noteLight(this, this.#workAt);
  }

  /** How long the caller's work obliges it to wait. */
  get restMs(): number {
    return this.shares.hasCompany(this) ? this.#restsUntil - performance.now() : 0;
  }

  /** Lets others run, for at least one turn of the event loop. */
  rest(): Promise<void> {
    return this.restMs >= 1 ? pause(this.restMs) : setImmediate();
  }

  /** As `rest`, one at a time. It slows down work that must not be refused, and does not put it behind the caller's rounds. */
  restInLine(): Promise<void> {
    return (this.#line = this.#line.then(() => this.rest()));
  }

  enqueue(step: Step): void {
    this.#waiting.push(step);
    if (!this.#isServing) void this.#serve();
  }

  async #serve(): Promise<void> {
    this.#isServing = true;
    while (this.#waiting.length > 0) {
      await this.rest();
      const release = await this.shares.rounds.take(this);
      await this.#startRound();
      await new Promise((end) => {
        const timer = setTimeout(end, LONGEST_ROUND_MS);
        void Promise.all(this.#running.values()).then(() => end(clearTimeout(timer)));
      });
      release();
    }
    this.#isServing = false;
  }

  /** The oldest operation comes first, and no later one while its steps are overdue. So few are half done and hold rows in memory. */
  async #startRound(): Promise<void> {
    const now = performance.now();
    const begun = Array.from(this.#running.keys(), ({ since }) => since);
    this.#waiting.sort((a, b) => a.since - b.since);
    const oldest = Math.min(this.#waiting[0]?.since ?? Infinity, ...begun);
    this.#waiting = this.#waiting.filter((step) => !step.leaves(now, step.since > oldest));
    // Rest that was owed while nobody else was here is not made up for later.
    this.#restsUntil = now;
    const latest = begun.length > 0 ? Math.max(...begun) : Infinity;
    const most = this.shares.hasCompany(this) ? ROUND_MS : ROUND_ALONE_MS;
    for (let work = 0; work === 0 || performance.now() - now < most;) {
      const [step] = this.#waiting;
      if (!step || step.since > latest || (work > 0 && work + step.work() > most)) return;
      work += step.work();
      this.#waiting.shift();
      this.#running.set(
        step,
        step.run().then(() => this.#running.delete(step)),
      );
      // By then the step has done all that it can without waiting, which may take far longer than its `work`.
      await new Promise((idle) => process.nextTick(idle));
    }
  }
}

/** The shares of one endpoint's callers. */
export class Shares {
  readonly rounds = new FairQueue<Share>({ name: 'rounds', all: ROUNDS_AT_ONCE, each: 1, isPatient: true });
  readonly #byClient = new LRUCache<string, Share>({ max: 50_000 });
  /** When the two latest light callers came. One of them is not the caller who asks. */
  #latest?: Share;
  #latestAt = -Infinity;
  #otherAt = -Infinity;

  /** Beside others, a heavy caller's work is spread over `slowdown` times its length. */
  constructor(readonly slowdown: number) {}

  /** An operation that is made for no client has a share to itself. */
  of(client: string | null): Share {
    if (client === null) return new Share(this);
    let share = this.#byClient.get(client);
    if (!share) this.#byClient.set(client, (share = new Share(this)));
    return share;
  }

  noteLight(share: Share, now: number): void {
    if (share !== this.#latest) this.#otherAt = this.#latestAt;
    this.#latest = share;
    this.#latestAt = now;
  }

  hasCompany(share: Share): boolean {
    return performance.now() - (share === this.#latest ? this.#otherAt : this.#latestAt) < COMPANY_MS;
  }
}
