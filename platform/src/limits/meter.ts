import { Busy } from '../errors/errors.ts';
import type { LongTexts } from './long-texts.ts';
import { ROUND_MS, type Share } from './share.ts';

/** About what each thing costs, in milliseconds of CPU here and in Postgres. */
export const WORK = {
  /** Asking a source for candidates, or starting an operation. */
  batch: 0.15,
  /** Checking a candidate, and writing its fields if it is shown. */
  row: 0.01,
  /** Asking a loader for a key, even one that is in memory. */
  key: 0.002,
  /** An index row that Postgres looks at. */
  probe: 0.004,
  /** A character of an answer. */
  character: 0.000_005,
  /** A byte of a row that may be long, loaded from Postgres. */
  loadedByte: 0.000_003,
};

/** Past this much work an operation goes on in rounds, even if its caller is not heavy. */
const LARGE_MS = 15;
/** An operation is refused if it is still behind its caller's earlier ones after this long. */
export const LONGEST_WAIT_MS = 1500;

/** Ends an operation before its work is done. */
export class Stopped extends Busy {
  constructor(readonly why: 'gone' | 'timeout' | 'crowded') {
    super(
      {
        gone: 'its client has gone',
        timeout: 'OPERATION_TIMEOUT_MS is reached',
        crowded: 'one caller asks for too much',
      }[why],
    );
    this.extensions.stopped = why;
    if (why === 'timeout') this.message = 'The operation took too long; send it again, or ask for less';
  }
}

/** Charges one operation's work to its caller, and stops the operation between two steps. Background work has no share. */
export class Meter {
  /** Set once it has been stopped. */
  stopped?: Stopped;
  /** For each open request, whether its client has gone. A subgraph that runs apart gets several for one operation. */
  readonly watchers: (() => boolean)[] = [];
  /** Set if the operator allows long texts. */
  longTexts?: LongTexts;
  /** The characters of its answers so far. A subgraph that runs apart gives several for one operation. */
  answered = 0;
  readonly #since = performance.now();
  #inRoundsSince?: number;
  #work = 0;
  /** The part of `#work` that its steps have named beforehand, and the part that the share has been charged. */
  #foreseen = 0;
  #charged = 0;
  /** How many calls of `withoutStopping` are running. */
  #unstoppable = 0;
  /** The time that `map` has taken since it last let others run. */
  #unbroken = 0;
  #break?: Promise<void>;

  constructor(
    public share?: Share,
    private readonly timeoutMs = Infinity,
    private readonly longestWaitMs = LONGEST_WAIT_MS,
  ) {}

  /** For work that has been done, or that cannot wait. */
  charge(work: number): void {
    this.#work += work;
    this.share?.charge(this.#work - this.#charged);
    this.#charged = this.#work;
  }

  /** For a call to a loader, or the keys that a read gave. It is charged with the next step or with the answer, which saves a look at the clock. */
  countKeys(keys: number): void {
    this.#work += (1 + keys) * WORK.key;
  }

  /** Whether it has used so much of its time that a list had better give what it has. */
  get isLate(): boolean {
    return this.#unstoppable === 0 && performance.now() - this.#since > this.timeoutMs / 2;
  }

  get mustRest(): boolean {
    return this.#unstoppable === 0 && !this.stopped && Number(this.share?.restMs) >= 1;
  }

  /** Why the operation must not go on, if it must not. */
  stop(now = performance.now()): Stopped | undefined {
    if (this.#unstoppable > 0) return undefined;
    if (this.watchers.some((isGone) => isGone())) this.stopped ??= new Stopped('gone');
    if (now - this.#since > this.timeoutMs) this.stopped ??= new Stopped('timeout');
    return this.stopped;
  }

  /** The work is never stopped and never waits for a round. So a write is not left half done, and holds no lock for long. */
  async withoutStopping<Result>(work: () => Result): Promise<Awaited<Result>> {
    this.#unstoppable++;
    try {
      return await work();
    } finally {
      this.#unstoppable--;
    }
  }

  /** Runs a part of the operation in its caller's turn, or rejects with `Stopped`. `work` should be at most a few milliseconds. */
  step<Result>(work: number, run: () => Promise<Result>): Promise<Result> {
    const { share } = this;
    const stopped = this.stop();
    if (stopped) return Promise.reject(stopped);
    if (share && this.#unstoppable === 0 && (share.isHeavy || this.#work > LARGE_MS))
      return this.inRound(share, work, run);
    return this.#run(work, run);
  }

  #run<Result>(work: number, run: () => Promise<Result>): Promise<Result> {
    this.#foreseen += work;
    this.charge(work);
    return run();
  }

  /**
   * For a function whose cost depends on what users wrote. Its real time is charged, and others run in between. It is stopped
   * only where texts may be long, since it could then go on for minutes.
   */
  async map<Item, Result>(items: Item[], compute: (item: Item) => Result): Promise<Result[]> {
    const results: Result[] = [];
    let since = performance.now();
    for (const item of items) {
      for (; this.#unbroken > 2 * ROUND_MS; since = performance.now()) {
        await (this.#break ??= this.#takeBreak());
        const stopped = this.longTexts && this.stop();
        if (stopped) throw stopped;
      }
      results.push(compute(item));
      const now = performance.now();
      this.#unbroken += now - since;
      since = now;
    }
    return results;
  }

  async #takeBreak(): Promise<void> {
    this.charge(this.#unbroken);
    await (this.#unstoppable === 0 ? this.share?.rest() : undefined);
    this.#unbroken = 0;
    this.#break = undefined;
  }

  /** As `step`, and in a round whatever the caller has done so far. */
  inRound<Result>(share: Share, work: number, run: () => Promise<Result>): Promise<Result> {
    const queuedAt = (this.#inRoundsSince ??= performance.now());
    return new Promise((resolve, reject) =>
      share.enqueue({
        since: this.#since,
        // If its steps have cost more than they named, so will this one.
        work: () => work * Math.max(1, this.#work / (this.#foreseen || Infinity)),
        leaves: (now, isBehind) => {
          if (isBehind && now - queuedAt > this.longestWaitMs) this.stopped ??= new Stopped('crowded');
          const stopped = this.stop(now);
          if (stopped) reject(stopped);
          return stopped !== undefined;
        },
        run: () => {
          return Promise.resolve()
            .then(() => this.#run(work, run))
            .then(resolve, reject);
        },
      }),
    );
  }
}
