// Citus may commit a transaction on the coordinator, where its journal entry is, before it does on the worker nodes. A row that is
// loaded in between is the old one. So a changed row is not kept until the worker nodes have committed too.
import type { Platform } from '../platform.ts';
import type { Statement } from '../postgres/statement.ts';
import { EVERYTHING } from './journal.ts';

/** Each question opens a connection to every worker node. */
const ASK_EVERY_MS = 2000;
const MOST_NAMES = 100_000;

const readPrepared: Statement<{ success: boolean; result: string }> = {
  text: `SELECT success, result FROM pg_catalog.run_command_on_workers($$SELECT string_agg(gid, ' ') FROM pg_prepared_xacts
    WHERE database = current_database() AND starts_with(gid, 'citus_')$$)`,
};

/**
 * A transaction whose entry can be read has been prepared or committed on all its nodes. So it has committed on them once all those
 * that were prepared at some later moment have gone.
 */
export class Unsettled {
  #latest = new Set<string>();
  /** The names from before the first question, and the transactions that it found. */
  #earlier?: { names: Set<string>; waitsFor?: string[] };
  #nextAskAt = 0;

  constructor(private readonly platform: Platform) {}

  has(name: string): boolean {
    return [this.#latest, this.#earlier?.names].some((names) => names?.has(name) || names?.has(EVERYTHING));
  }

  /** Call it after every read of the journal. */
  add(names: string[]): void {
    for (const name of names) this.#latest.add(name);
    if (this.#latest.size > MOST_NAMES) this.#latest = new Set([EVERYTHING]);
    if (performance.now() < this.#nextAskAt || (!this.#earlier && this.#latest.size === 0)) return;
    this.#nextAskAt = Infinity;
    void this.#ask()
      .catch((err: unknown) => this.platform.log.warn({ err }, 'changed rows are not kept in memory for now'))
      .finally(() => (this.#nextAskAt = performance.now() + ASK_EVERY_MS));
  }

  async #ask(): Promise<void> {
    if (!this.#earlier) [this.#earlier, this.#latest] = [{ names: this.#latest }, new Set()];
    const earlier = this.#earlier;
    const nodes = await this.platform.db.coordinator.query(readPrepared);
    const failed = nodes.find(({ success }) => !success);
    if (failed) throw new Error(failed.result);
    const prepared = nodes.flatMap(({ result }) => (result ? result.split(' ') : []));
    earlier.waitsFor = prepared.filter((id) => earlier.waitsFor?.includes(id) ?? true);
    if (earlier.waitsFor.length === 0) this.#earlier = undefined;
  }
}
