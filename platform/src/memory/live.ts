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

/** The previous release writes no journal. */
const requireJournal = defineGate('Subscribing to changes');

interface Listener {
  mailbox: Pick<Mailbox<unknown>, 'close'>;
}

/** `listeners` gives those of the moment, and none during the first read, when nothing has changed for them yet. */
type Read<Each> = (context: Context, listeners: () => Each[]) => Promise<unknown>;

/** One read, with all who listen to it. */
interface Kept {
  read: Read<never>;
  listeners: Set<Listener>;
  /** The outcome of its first time. */
  ready: Promise<void>;
  watch?: Watch;
  /** Infinity while it runs or waits to. */
  restsUntil: number;
}

class Live {
  readonly #reader: JournalReader;
  readonly #reads = new Map<string, Kept>();
  readonly #places = new FairQueue<Kept>({ name: 'live reads', all: 32, each: 1, isPatient: true });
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
  async #run(kept: Kept, listeners: () => Listener[]): Promise<void> {
    if (kept.listeners.size === 0) return;
    kept.watch?.end();
    const liveWatch = (kept.watch = this.#reader.memory.startWatch());
    const startedAt = performance.now();
    try {
      await kept.read(
        { ...backgroundContext(this.platform, 'live'), isQuery: true, liveWatch },
        listeners as () => never[],
      );
    } catch (error) {
      liveWatch.end();
      throw error;
    } finally {
      // A slow read rests for as long as it took, so that it cannot fill the process.
      kept.restsUntil = performance.now() + (performance.now() - startedAt);
    }
  }

  /** A read that meets an outage is made again in a later round. */
  async #runAgain(kept: Kept): Promise<void> {
    kept.restsUntil = Infinity;
    const release = await this.#places.take(kept);
    await this.#run(kept, () => [...kept.listeners]).catch((error: unknown) => {
      if (!isOutage(error)) for (const { mailbox } of kept.listeners) mailbox.close(error as Error);
    });
    release();
  }

  #round(): void {
    const now = performance.now();
    for (const kept of this.#reads.values())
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

  join(name: string, listener: Listener, read: Read<never>): { ready: Promise<void>; leave: () => void } {
    const kept: Kept = this.#reads.get(name) ?? {
      read,
      listeners: new Set(),
      ready: this.#reader.catchUp().then(() => this.#run(kept, () => [])),
      restsUntil: Infinity,
    };
    kept.listeners.add(listener);
    this.#reads.set(name, kept);
    void this.#keepRunning();
    const leave = (): void => {
      if (!kept.listeners.delete(listener) || kept.listeners.size > 0) return;
      this.#reads.delete(name);
      kept.watch?.end();
    };
    return { ready: kept.ready, leave };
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
 * Opens a listener's mailbox. Each read is made now, and again whenever a row in its context's `liveWatch` has changed, at most once
 * a second. All listeners who give a read the same name share it. Once this has answered, no change is missed.
 */
export async function listenToReads<Item, More extends object>(
  platform: Platform,
  more: More,
  reads: [name: string, read: Read<More & { mailbox: Mailbox<Item> }>][],
): Promise<Mailbox<Item>> {
  await requireJournal(platform);
  const mailbox = new Mailbox<Item>(() => joined.forEach(({ leave }) => leave()));
  const listener = { ...more, mailbox };
  const joined = reads.map(([name, read]) => liveOf(platform).join(name, listener, read));
  try {
    await Promise.all(joined.map(({ ready }) => ready));
  } catch (error) {
    mailbox.close();
    throw error;
  }
  return mailbox;
}

/** For each row named `start:rest` that changes from now on, its `rest`. It ends with `missedNotices` if anything may have changed. */
export async function listenToJournal(platform: Platform, start: RowName): Promise<Mailbox<string>> {
  await requireJournal(platform);
  return liveOf(platform).listen(start);
}
