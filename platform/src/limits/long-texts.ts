// An operation's other limits count rows, and take each for small. This one counts bytes, where an operator allows long texts.
import { Refusal } from '../errors/errors.ts';
import { bytesOf } from '../memory/weight.ts';

/** A text that the operator lets be longer than the limits on requests and operations assume. Those limits follow it. */
export interface LongText {
  /** The GraphQL type that has it. */
  type: string;
  /** The topic under which its rows are kept in memory. */
  topic: string;
  /** By how many characters it may be longer. */
  extraLength: number;
}

const MOST_MB = 128;
/** A statement that gave more could take so long that Postgres would count as down. */
const MB_AT_ONCE = 40;
/** About the most that a row takes besides the extra length of its text. */
const USUAL_BYTES = 32 * 1024;
/** A character may be two UTF-16 code units. */
const BYTES_OF_CHARACTER = 4;

/** Bounds what one operation loads from Postgres of the rows that may be long. Rows that are in memory already are free. */
export class LongTexts {
  readonly topic: string;
  readonly #largestRow: number;
  #room = MOST_MB * 1e6;
  /** The most that the rows which are being loaded can take. */
  #reserved = 0;
  readonly #loading = new Set<Promise<unknown>>();
  readonly #counted = new WeakSet<object>();

  constructor(
    { topic, extraLength }: LongText,
    private readonly onLoad: (bytes: number) => void,
  ) {
    this.topic = topic;
    this.#largestRow = USUAL_BYTES + BYTES_OF_CHARACTER * extraLength;
  }

  /** How many rows a list may load to pass over hidden ones. Half of the room is kept for the rows that are shown. */
  get spareRows(): number {
    return Math.floor((this.#room - this.#reserved - (MOST_MB * 1e6) / 2) / this.#largestRow);
  }

  /** Calls `load` with as many of the keys at a time as there is surely room for. */
  async load<Key, Row>(keys: Key[], load: (some: Key[]) => Promise<Row[]>): Promise<Row[]> {
    const rows: Row[] = [];
    while (rows.length < keys.length) {
      const fitting = Math.floor(
        (Math.min(this.#room, MB_AT_ONCE * 1e6) - this.#reserved) / this.#largestRow,
      );
      if (fitting > 0) rows.push(...(await this.#take(keys.slice(rows.length, rows.length + fitting), load)));
      else if (this.#loading.size > 0) await Promise.allSettled(this.#loading);
      else
        throw new Refusal(
          'LIMIT_EXCEEDED',
          `An operation may load at most ${MOST_MB} MB of long texts; ask for smaller or fewer pages`,
        );
    }
    return rows;
  }

  async #take<Key, Row>(keys: Key[], load: (some: Key[]) => Promise<Row[]>): Promise<Row[]> {
    const reserved = keys.length * this.#largestRow;
    const loading = load(keys);
    this.#reserved += reserved;
    this.#loading.add(loading);
    try {
      const rows = await loading;
      for (const row of rows) if (row) this.#count(row);
      return rows;
    } finally {
      this.#reserved -= reserved;
      this.#loading.delete(loading);
    }
  }

  #count(row: object): void {
    if (this.#counted.has(row)) return;
    this.#counted.add(row);
    const bytes = bytesOf(row);
    this.#room -= bytes;
    this.onLoad(bytes);
  }
}
