// Lets subscriptions learn of changes from the journal. While a process has any, it reads the journal once a second, so a
// listener whose rows have not changed causes no store call.
import { isOutage } from '../errors/outage.ts';
import { backgroundContext, type Context } from '../graphql/context.ts';
import { Mailbox, missedNotices } from '../graphql/mailbox.ts';
import { FairQueue } from '../limits/fair-queue.ts';
import type { Platform } from '../platform.ts';
import { defineGate } from '../postgres/upgrade.ts';
import { oncePer } from '../process/once-per.ts';
import { pause } from '../process/pause.ts';
import type { RowName } from './journal.ts';
import type { JournalReader } from './reader.ts';
import { readerOf } from './shared-rows.ts';
import type { Watch } from './watch.ts';

/** A little over a second, so that notices which must be a second apart seldom have to wait. */
const ROUND_MS = 1050;
/** A slow read rests this many times as long as it took, so that one large inbox cannot fill the process. */
const REST = 3;

/** The previous release writes no journal. */
export const requireJournal = defineGate('Subscribing to changes');

interface LiveRead {
  /** The reads of one owner run one at a time. */
  owner: unknown;
  read(context: Context): Promise<unknown>;
  fail(error: Error): void;
}

interface Kept extends LiveRead {
  watch?: Watch;
  /** Infinity while it runs or waits to. */
  restsUntil: number;
}

class Live {
  readonly #reader: JournalReader;
  readonly #reads = new Set<Kept>();
  readonly #places = new FairQueue<unknown>({ name: 'live reads', all: 32, each: 1, isPatient: true });
  /** By the part of a row's name that comes before its first colon. */
  readonly #mailboxes = new Map<string, Set<Mailbox<string>>>();
  /** The names for those, since the last round. */
  readonly #heard = new Set<string>();
  #isRunning = false;

  constructor(private readonly platform: Platform) {
    this.#reader = readerOf(platform);
    this.#reader.memory.onDrop = (name) => {
      if (name === undefined)
        for (const mailboxes of this.#mailboxes.values())
          for (const mailbox of mailboxes) mailbox.close(missedNotices());
      else if (this.#mailboxes.has(name.slice(0, name.indexOf(':')))) this.#heard.add(name);
    };
  }

  /** It reads the primary, since a replica could lack a change that was announced before its row was watched. */
  async #run(kept: Kept): Promise<void> {
    if (!this.#reads.has(kept)) return;
    kept.watch?.end();
    const liveWatch = (kept.watch = this.#reader.memory.startWatch());
    const startedAt = performance.now();
    try {
      await kept.read({ ...backgroundContext(this.platform, 'live'), isQuery: true, liveWatch });
    } catch (error) {
      liveWatch.end();
      throw error;
    } finally {
      kept.restsUntil = performance.now() + REST * (performance.now() - startedAt);
    }
  }

  /** A read that meets an outage is made again in a later round. */
  async #runAgain(kept: Kept): Promise<void> {
    kept.restsUntil = Infinity;
    const release = await this.#places.take(kept.owner);
    await this.#run(kept).catch((error: unknown) => isOutage(error) || kept.fail(error as Error));
    release();
  }

  #round(): void {
    const now = performance.now();
    for (const kept of this.#reads)
      if (kept.restsUntil <= now && !kept.watch?.holds) void this.#runAgain(kept);
    for (const name of this.#heard) {
      if (!this.#reader.isSettled(name)) continue;
      this.#heard.delete(name);
      const end = name.indexOf(':');
      for (const mailbox of this.#mailboxes.get(name.slice(0, end)) ?? []) mailbox.put(name.slice(end + 1));
    }
  }

  async #keepRunning(): Promise<void> {
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (this.#reads.size + this.#mailboxes.size > 0 && !this.platform.db.isClosed) {
      await pause(ROUND_MS);
      if (await this.#reader.catchUp().catch(() => null)) this.#round();
    }
    this.#isRunning = false;
  }

  keep(read: LiveRead): { ready: Promise<void>; stop(): void } {
    const kept: Kept = { ...read, restsUntil: Infinity };
    this.#reads.add(kept);
    void this.#keepRunning();
    return {
      ready: this.#reader.catchUp().then(() => this.#run(kept)),
      stop: () => {
        this.#reads.delete(kept);
        kept.watch?.end();
      },
    };
  }

  async listen(start: RowName): Promise<Mailbox<string>> {
    await this.#reader.catchUp();
    const mailboxes = this.#mailboxes.get(start) ?? new Set();
    const mailbox: Mailbox<string> = new Mailbox(() => {
      if (mailboxes.delete(mailbox) && mailboxes.size === 0) this.#mailboxes.delete(start);
    });
    this.#mailboxes.set(start, mailboxes.add(mailbox));
    void this.#keepRunning();
    return mailbox;
  }
}

const liveOf = oncePer((platform: Platform) => new Live(platform));

/**
 * Makes the read now, and again whenever a row in its context's `liveWatch` has changed, at most once a second. `ready` is the
 * outcome of the first read, and `fail` hears of a later failure. The caller must `stop` it in the end, even after those.
 */
export const keepReading = (platform: Platform, read: LiveRead): ReturnType<Live['keep']> =>
  liveOf(platform).keep(read);

/** For each row named `start:rest` that changes from now on, its `rest`. It ends with `missedNotices` if anything may have changed. */
export const listenToJournal = (platform: Platform, start: RowName): Promise<Mailbox<string>> =>
  liveOf(platform).listen(start);
