import { RowFault, textFault, type ImportRow } from '@fanline/platform';
import {
  BOOLEANS,
  IS_FORMATTED,
  isObject,
  quote,
  ROUNDED,
  toChoice,
  toKey,
  toList,
  toName,
  toText,
} from './cells.ts';
import type { CellOptions, JsonObject } from './cells.ts';
import { toTime } from './times.ts';

export type Cells = Record<string, unknown>;

/** For each column that the file has, its position. */
export type Positions = Map<string, number>;

/** The key among a row's cells of the columns that `--extra-columns` keeps. */
export const EXTRAS = 'extra columns';

export interface FileRow {
  line: number;
  /** A row with a fault has those of its cells that can still be trusted. */
  cells?: Cells;
  fault?: string;
  /** A fault that has cost the row only its optional cells. */
  flaw?: string;
  /** The row is left out by rule, and counted under these words. */
  skipped?: string;
  /** It ties two accounts both ways. */
  isMutual?: boolean;
  /** The row as the file has it: its cells, its line of JSON, or its object. */
  source?: string[] | string | JsonObject;
}

/** Makes a row from a file's values, in the order of its header. */
export type RowReader = (values: unknown[], line: number) => FileRow;

export function pick(positions: Positions, values: unknown[]): Cells {
  const cells: Cells = {};
  for (const [column, position] of positions) cells[column] = values[position];
  return cells;
}

// Clocks differ a little, and an id may be slightly ahead of its own.
const FUTURE_SLACK_MS = 60_000;

const toIso = (ms: number | null): string | null => (ms === null ? null : new Date(ms).toISOString());

function checkStorable(column: string, text: string): string {
  const fault = textFault(text, Infinity);
  if (fault) throw new RowFault(`${column} ${fault}`);
  return text;
}

/** One row's cells by column. An empty cell, JSON's null, Postgres's \N and, except as a post, NULL are all absent. */
export class Row implements ImportRow {
  constructor(
    private readonly cells: Cells,
    private readonly options: CellOptions,
  ) {}

  #value(column: string): unknown {
    const value = this.cells[column];
    const isAbsent = value === '' || value === '\\N' || (value === 'NULL' && column !== 'text');
    return value === null || (isAbsent && !this.options.isExport) ? undefined : value;
  }

  /** Reads a cell that is not free text, where the word null also means that there is no value. */
  #typed<Value>(column: string, read: (value: unknown) => Value): Value | null {
    const value = this.#value(column);
    return value === undefined || value === 'null' ? null : read(value);
  }

  has(column: string): boolean {
    return this.#typed(column, () => true) ?? false;
  }

  name(column: string): string {
    const value = this.#value(column);
    if (value === undefined) throw new RowFault(`${column} is missing`);
    return toName(column, value, this.options);
  }

  text(column: string): string | undefined {
    const value = this.#value(column);
    return value === undefined ? undefined : checkStorable(column, toText(column, value));
  }

  key(column: string): string | undefined {
    const text = this.text(column);
    return text === undefined ? text : this.#toKey(column, text);
  }

  /** A key may hold any sign, so only an array is several. */
  keys(column: string): string[] {
    const read = (value: unknown): string[] =>
      Array.isArray(value) || (typeof value === 'string' && /^[[{]/.test(value))
        ? toList(column, value)
        : [toText(column, value)];
    return this.#typed(column, read)?.map((text) => this.#toKey(column, checkStorable(column, text))) ?? [];
  }

  #toKey(column: string, text: string): string {
    if (this.options.isExport) return text;
    // A data frame writes 17 as 17.0 in a column that has empty cells.
    if ((ROUNDED.test(text) || /^\d+\.0+$/.test(text)) && !this.options.oddNames)
      throw new RowFault(`${column} ${quote(text)} ${IS_FORMATTED} (if it is a real id, pass --odd-names)`);
    return toKey(text);
  }

  boolean(column: string): boolean | null {
    return this.#typed(column, (value) => toChoice(column, value, BOOLEANS, 'true or false'));
  }

  choice<Value>(column: string, choices: [RegExp, Value][], expected: string): Value | null {
    const text = this.text(column);
    return text === undefined ? null : toChoice(column, text, choices, expected);
  }

  list(column: string): string[] {
    return this.#typed(column, (value) => toList(column, value)) ?? [];
  }

  json(column: string): unknown {
    const given = this.#typed(column, (value) => {
      try {
        return typeof value === 'string' ? (JSON.parse(value) as unknown) : value;
      } catch {
        throw new RowFault(`${column} is not valid JSON`);
      }
    });
    const extras = column === 'data' && this.cells[EXTRAS];
    return isObject(extras) && (given === null || isObject(given)) ? { ...extras, ...given } : given;
  }

  time(column: string): string | null {
    return toIso(this.#typed(column, (value) => toTime(column, value, this.options)));
  }

  pastMs(column: string): number | null {
    const ms = this.#typed(column, (value) => toTime(column, value, this.options));
    if (ms !== null && !this.options.isExport && ms > Date.now() + FUTURE_SLACK_MS) {
      throw new RowFault(`${column} ${quote(this.cells[column])} is in the future`);
    }
    return ms;
  }

  pastTime(column: string): string | null {
    return toIso(this.pastMs(column));
  }

  id(parse: (text: string) => bigint | null): bigint | null {
    const text = this.text('fanline_id');
    const id = text === undefined ? null : parse(text);
    if (text !== undefined && id === null)
      throw new RowFault(`fanline_id ${quote(text)} is not an id from an export`);
    return id;
  }
}
