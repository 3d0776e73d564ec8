// Keeps a process's memory true. A query uses the memory only after a read of the journal that began after the query did, so
// it sees every change that had been answered by then. With Postgres down, nothing is served.
import { isOutage } from '../errors/outage.ts';
import type { Platform } from '../platform.ts';
import { isUpgradeFinished } from '../postgres/upgrade.ts';
import { gathered, inThisTurn } from '../process/batch.ts';
import { EVERYTHING } from './journal.ts';
import { Memory } from './memory.ts';
import { readJournal, type Place } from './read-journal.ts';
import { Unsettled } from './unsettled.ts';

/** After a longer pause, entries that this process has not read may have been pruned. */
export const LONGEST_UNREAD_MS = 300_000;

export class JournalReader {
  readonly memory: Memory;
  readonly #unsettled: Unsettled;
  /** Unset while nothing may be kept. */
  #place?: Place;
  #lostConnections = 0;
  /** Release 2 writes no journal, so nothing is kept until it is shut out. Unset until the first answer. */
  #isUpgraded?: boolean;
  #nextAskAt = 0;
  /** The read that has not been sent yet. */
  #next?: Promise<Memory | null>;
  /** Set while Citus's coordinator does not answer. One read at a time then tries it, and no query waits for that. */
  #down?: { isTrying: boolean };

  constructor(private readonly platform: Platform) {
    const { config, db } = platform;
    this.#unsettled = new Unsettled(platform);
    this.memory = new Memory(
      config.MEMORY_MB * 2 ** 20,
      (topic, key) => this.#place !== undefined && (db.isPlain || !this.#unsettled.has(`${topic} ${key}`)),
    );
  }

  /** False while a read of the row could still give what it was before its entry in the journal. */
  isSettled(name: string): boolean {
    return !this.#unsettled.has(name);
  }

  /** Reads may overlap, and end in any order. Each drops all that has changed since a place that was reached before it began. */
  async #read(): Promise<Memory | null> {
    const { primary } = this.platform.db;
    const since = this.#place;
    const { place, isWhole, changed } = await readJournal(primary, since);
    // If another first read has ended meanwhile, going on from its place spares the subscriptions that began there a gap.
    const isFirst = !since || place.atMs - since.atMs >= LONGEST_UNREAD_MS;
    if (isFirst && this.#place && this.#place !== since) return this.#read();
    const followsOn =
      since?.origin === place.origin &&
      this.#place?.origin === place.origin &&
      place.atMs - since.atMs < LONGEST_UNREAD_MS &&
      // A crash of one backend ends every connection, and can lose commits, with no restart of the server.
      this.#lostConnections === primary.lostConnections;
    const dropped = followsOn && isWhole && !changed.includes(EVERYTHING) ? changed : null;
    if (dropped) for (const name of dropped) this.memory.drop(name);
    else this.memory.empty();
    if (!primary.isPlain && isWhole) this.#unsettled.add(dropped ?? [EVERYTHING]);
    [this.#place, this.#down] = [isWhole ? place : undefined, undefined];
    this.#lostConnections = primary.lostConnections;
    this.memory.passTime();
    return isWhole ? this.memory : null;
  }

  /** A process on a worker node of Citus can read rows by key without the coordinator. */
  #withoutCoordinator(error: unknown): null {
    if (!isOutage(error) || !this.platform.db.primary.isOnWorkerNode) throw error;
    this.memory.empty();
    [this.#place, this.#down] = [undefined, { isTrying: false }];
    return null;
  }

  readonly #readOnCitus = gathered<true, Memory | null>(Infinity, async (asks) => {
    const memory = await this.#read().catch((error: unknown) => this.#withoutCoordinator(error));
    return asks.map(() => memory);
  });

  /** On plain Postgres the read is sent at the end of the turn, with the own reads, so all the turn's queries can share it. */
  #readInThisTurn(): Promise<Memory | null> {
    if (!this.platform.db.primary.isPlain) return this.#readOnCitus(true);
    if (!this.#next) inThisTurn(() => (this.#next = undefined));
    return (this.#next ??= this.#read());
  }

  /** Only the first queries wait for the answer, since the finish of an upgrade locks the table that has it. */
  async #ifUpgraded(): Promise<Memory | null> {
    const isFirst = this.#isUpgraded === undefined;
    if (!isFirst && performance.now() < this.#nextAskAt) return null;
    this.#nextAskAt = performance.now() + 1000;
    const asking = isUpgradeFinished(this.platform)
      .catch(() => false)
      .then((isFinished) => (this.#isUpgraded ||= isFinished));
    return isFirst && (await asking) ? this.catchUp() : null;
  }

  /** The memory, once it has no row that was changed before this call. Null if it cannot be used. */
  catchUp(): Promise<Memory | null> {
    if (!this.#isUpgraded) return this.#ifUpgraded();
    const down = this.#down;
    if (!down) return this.#readInThisTurn();
    if (!down.isTrying) this.#readInThisTurn().catch(() => (down.isTrying = false));
    down.isTrying = true;
    return Promise.resolve(null);
  }
}
