import { randomUUID } from 'node:crypto';

/** Candidates that an operation may load and then leave out, beyond the first batch of each list. */
const HIDDEN_ROWS = 20_000;
/** Batches that an operation may fetch, beyond the first of each list. Each takes a few statements. */
const FURTHER_BATCHES = 500;
/** What a search may pass over, however many others its operation has. */
const LEAST_ROWS_OF_A_SEARCH = 200;
/** Index rows that Postgres may look at to choose candidates, as when it visits each of an account's follows. */
const PROBES = 100_000;

/** The price of a field whose read may look at many index rows, such as all of an account's follows. */
export const LONG_READ_PRICE = 100;
/** A read that looks at this many index rows is paid for by that price, and takes nothing from the budget. */
export const FREE_PROBES = 500;
/** No read takes more than this from the budget, so that one very large account still leaves room for other fields. */
export const MOST_PROBES_CHARGED = 20_000;

/**
 * The work that one operation may cause beyond what its price covers. The price is known before the operation runs.
 * This work depends on the data, so all fields and aliases draw on one budget while it runs.
 */
export class Budget {
  #hiddenRows = HIDDEN_ROWS;
  #batches = FURTHER_BATCHES;
  readonly #probes = { lists: PROBES, feeds: PROBES };
  #id?: string;
  #searches = 0;

  /** Names the budget to a subgraph in another process, which gets several fetches for one operation. */
  get id(): string {
    return (this.#id ??= randomUUID());
  }

  /**
   * A budget for one search alone, half as large as that of the search before. With a shared one, a caller could spend it
   * down to nothing, and then learn from a short page that one hidden row matches.
   */
  forSearch(): Budget {
    const own = new Budget();
    own.#hiddenRows = Math.max(LEAST_ROWS_OF_A_SEARCH, Math.floor(HIDDEN_ROWS / 2 ** ++this.#searches));
    own.#batches = Math.max(10, Math.floor(FURTHER_BATCHES / 2 ** this.#searches));
    return own;
  }

  /** Reserves a further batch for a list, and returns how many rows it may have. 0 means that the list must stop. */
  reserveBatch(rows: number): number {
    const granted = this.#batches > 0 ? Math.min(rows, this.#hiddenRows) : 0;
    if (granted > 0) this.#batches--;
    this.#hiddenRows -= granted;
    return granted;
  }

  /** For hidden rows that a read with a limit of its own has passed over. */
  spendRows(rows: number): void {
    this.#hiddenRows = Math.max(0, this.#hiddenRows - rows);
  }

  /** Gives back reserved rows that did not exist or were shown. */
  returnRows(rows: number): void {
    this.#hiddenRows += rows;
  }

  hasProbes(allowance: 'lists' | 'feeds'): boolean {
    return this.#probes[allowance] > 0;
  }

  /** False if the read must not run. Feeds have their own allowance, since a feed cannot stop short as a list can. */
  spendProbes(allowance: 'lists' | 'feeds', probes: number): boolean {
    if (probes <= FREE_PROBES) return true;
    if (!this.hasProbes(allowance)) return false;
    this.#probes[allowance] -= Math.min(probes, MOST_PROBES_CHARGED);
    return true;
  }
}
