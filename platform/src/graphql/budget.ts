import { randomUUID } from 'node:crypto';
import { Refusal } from '../errors/errors.ts';
import { Meter, WORK } from '../limits/meter.ts';

/** Candidates that an operation may load and then leave out, beyond the first batch of each list. */
const HIDDEN_ROWS = 20_000;
/** Batches that an operation may fetch, beyond the first of each list. Each takes a few statements. */
const FURTHER_BATCHES = 500;
/** What a list with a budget of its own may pass over at least, and how many such lists an operation may have. */
export const LEAST_OWN_ROWS = 200;
const MOST_OWN_BUDGETS = 200;
/** Index rows that Postgres may look at to choose candidates, as when it visits each of an account's follows. */
const PROBES = 100_000;

/** The price of a field whose read may look at many index rows, such as all of an account's follows. */
export const LONG_READ_PRICE = 100;
/** A read that looks at this many index rows is paid for by that price, and takes nothing from the budget. */
export const FREE_PROBES = 500;
/** How many index rows such reads of one operation may look at side by side. Further ones wait in line, as long reads do. */
const PROBES_AT_ONCE = 5000;
/** No read takes more than this from the budget, so that one very large account still leaves room for other fields. */
export const MOST_PROBES_CHARGED = 20_000;

/**
 * The work that one operation may cause beyond what its price covers. The price is known before the operation runs.
 * This work depends on the data, so all fields and aliases draw on one budget while it runs.
 */
export class Budget {
  #hiddenRows = HIDDEN_ROWS;
  #batches = FURTHER_BATCHES;
  #probes = { lists: PROBES, feeds: PROBES, atOnce: PROBES_AT_ONCE };
  #id?: string;
  #ownBudgets = 0;
  /** The budget of the whole operation, which is this one unless it is for one list. */
  ofOperation: Budget = this;

  constructor(readonly meter = new Meter()) {}

  /** Names the budget to a subgraph in another process, which gets several fetches for one operation. */
  get id(): string {
    return (this.#id ??= randomUUID());
  }

  /**
   * For a list that the caller can aim, by words or by a cursor. With the shared budget, the caller could spend that down
   * to nothing, and then learn from a short page that one hidden row is there. Each such list gets half of what the last got.
   */
  forOneList(): Budget {
    if (this.ofOperation !== this) return this;
    if (++this.#ownBudgets > MOST_OWN_BUDGETS)
      throw new Refusal(
        'LIMIT_EXCEEDED',
        `An operation may have at most ${MOST_OWN_BUDGETS} searches and lists with a cursor`,
      );
    const own = new Budget(this.meter);
    own.#hiddenRows = Math.max(LEAST_OWN_ROWS, Math.floor(HIDDEN_ROWS / 2 ** this.#ownBudgets));
    own.#batches = Math.max(10, Math.floor(FURTHER_BATCHES / 2 ** this.#ownBudgets));
    own.#probes = this.#probes;
    own.ofOperation = this;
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
    this.meter.charge(rows * WORK.row);
    this.#hiddenRows = Math.max(0, this.#hiddenRows - rows);
  }

  /** Gives back reserved rows that did not exist or were shown. */
  returnRows(rows: number): void {
    this.#hiddenRows += rows;
  }

  /** Whether a read is small enough to run at once. */
  takeShortRead(probes: number): boolean {
    return probes <= FREE_PROBES && (this.#probes.atOnce -= probes) >= 0;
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
