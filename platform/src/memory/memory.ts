// The shared rows that one process keeps. It knows nothing of Postgres: `reader.ts` tells it what to drop.
import { LRUCache } from 'lru-cache';
import { Watches, type Watch } from './watch.ts';
import { bytesOf, weighers } from './weight.ts';

/** SQL that is typed by hand writes no journal, so no row is used for longer than this. */
const LIFE_SECONDS = 300;
/** What a row takes besides its value. */
const CELL_BYTES = 250;
/** From this size on, a row's notes are weighed too. */
const LARGE_BYTES = 4096;

export type Key = string | bigint;

/** The place of one row. It has no value while the row is being loaded. */
interface Cell {
  shelf: Shelf;
  key: Key;
  value: unknown;
  usedUntil: number;
}

/** The rows of one loader. Several shelves may have the same topic, and then one entry drops the key from each. */
export interface Shelf {
  topic: string;
  cells: Map<Key, Cell>;
}

export class Memory {
  readonly #shelves = new Map<string, Shelf[]>();
  /** Nothing is read through this, so the rows that were loaded first go first. A row lives only minutes anyway. */
  readonly #kept: LRUCache<Cell, Cell>;
  readonly #watches = new Watches();
  /** In whole seconds, and of the latest read of the journal, which spares each use of a row a look at the clock. */
  #now = 0;
  /** Rows so far. */
  asked = 0;
  loaded = 0;
  /** Hears each name in the journal, and no name when anything may have changed. */
  onDrop?: (name?: string) => void;

  constructor(
    mostBytes: number,
    private readonly mayKeep: (topic: string, key: Key) => boolean,
  ) {
    this.#kept = new LRUCache({
      maxSize: Math.max(1, mostBytes),
      dispose: ({ shelf, key }) => shelf.cells.delete(key),
    });
  }

  get bytes(): number {
    return this.#kept.calculatedSize;
  }

  /** Lets the rows go that have lived their time, so that erased text does not stay in the process. */
  passTime(): void {
    const now = Math.floor(performance.now() / 1000);
    if (now === this.#now) return;
    this.#now = now;
    for (
      let oldest;
      (oldest = this.#kept.rvalues().next().value as Cell | undefined) && oldest.usedUntil <= now;
    )
      this.#kept.delete(oldest);
  }

  newShelf(topic: string): Shelf {
    const shelf = { topic, cells: new Map() };
    this.#shelves.set(topic, [...(this.#shelves.get(topic) ?? []), shelf]);
    return shelf;
  }

  /** Undefined for each row that is not here. */
  get({ cells }: Shelf, keys: Key[]): unknown[] {
    this.asked += keys.length;
    return keys.map((key) => {
      const cell = cells.get(key);
      return cell && cell.usedUntil > this.#now ? cell.value : undefined;
    });
  }

  /** Calls `load`, and keeps each row that was not dropped while that ran. Such a row may be from before its change. */
  async keep<Value>(shelf: Shelf, keys: Key[], load: () => Promise<Value[]>): Promise<Value[]> {
    this.loaded += keys.length;
    const cells = keys.map((key) => this.#cellToLoad(shelf, key));
    let values: Value[] = [];
    try {
      return (values = await load());
    } finally {
      for (const [at, cell] of cells.entries()) {
        if (!cell || cell.value !== undefined || shelf.cells.get(cell.key) !== cell) continue;
        cell.value = values[at];
        if (cell.value === undefined) shelf.cells.delete(cell.key);
        else this.#put(cell, CELL_BYTES + bytesOf(cell.value));
      }
    }
  }

  #put(cell: Cell, size: number): void {
    const { shelf, key, value } = cell;
    this.#kept.set(cell, cell, { size });
    if (!this.#kept.has(cell)) shelf.cells.delete(key);
    else if (size >= LARGE_BYTES && typeof value === 'object')
      weighers.set(value as object, (bytes) => {
        // The cache takes a new size only with a new entry.
        if (!this.#kept.delete(cell)) return;
        shelf.cells.set(key, cell);
        this.#put(cell, size + bytes);
      });
  }

  #cellToLoad(shelf: Shelf, key: Key): Cell | null {
    const known = shelf.cells.get(key);
    if (known && known.value === undefined) return known;
    if (known) this.#kept.delete(known);
    if (!this.mayKeep(shelf.topic, key)) return null;
    const cell = { shelf, key, value: undefined, usedUntil: this.#now + LIFE_SECONDS };
    shelf.cells.set(key, cell);
    return cell;
  }

  startWatch(): Watch {
    return this.#watches.start(this.mayKeep);
  }

  /** `name` is a `RowName`. */
  drop(name: string): void {
    this.#watches.end(name);
    this.onDrop?.(name);
    const [topic = '', text = ''] = name.split(/ (.*)/);
    for (const { cells } of this.#shelves.get(topic) ?? []) {
      const cell = cells.get(text) ?? (/^\d+$/.test(text) ? cells.get(BigInt(text)) : undefined);
      if (cell && !this.#kept.delete(cell)) cells.delete(cell.key);
    }
  }

  empty(): void {
    this.#watches.end();
    this.onDrop?.();
    for (const shelves of this.#shelves.values()) for (const { cells } of shelves) cells.clear();
    this.#kept.clear();
  }
}
