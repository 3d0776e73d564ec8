import { textFault } from '@fanline/platform';
import { quote, RowFault, toBoolean, toList, toName, toText, type CellOptions } from './cells.ts';
import { toTime } from './times.ts';

export type Cells = Record<string, unknown>;

// Clocks differ a little, and an id may be slightly ahead of its own.
const FUTURE_SLACK_MS = 60_000;

const toIso = (ms: number | null): string | null => (ms === null ? null : new Date(ms).toISOString());

/** One row's cells by column. An empty cell, JSON's null and Postgres's \N are all absent. */
export class Row {
  constructor(
    private readonly cells: Cells,
    private readonly options: CellOptions,
  ) {}

  #value(column: string): unknown {
    const value = this.cells[column];
    return value === null || (!this.options.exact && (value === '' || value === '\\N')) ? undefined : value;
  }

  /** Where no real value could be the word NULL. */
  #typed<Value>(column: string, read: (value: unknown) => Value): Value | null {
    const value = this.#value(column);
    return value === undefined || value === 'NULL' || value === 'null' ? null : read(value);
  }

  name(column: string): string {
    const value = this.#value(column);
    if (value === undefined) throw new RowFault(`${column} is missing`);
    return toName(column, value, this.options);
  }

  text(column: string): string | undefined {
    const value = this.#value(column);
    if (value === undefined) return undefined;
    const text = toText(column, value);
    const fault = textFault(text, Infinity);
    if (fault) throw new RowFault(`${column} ${fault}`);
    return text;
  }

  boolean(column: string): boolean | null {
    return this.#typed(column, (value) => toBoolean(column, value));
  }

  list(column: string): string[] {
    return this.#typed(column, (value) => toList(column, value)) ?? [];
  }

  time(column: string): string | null {
    return toIso(this.#typed(column, (value) => toTime(column, value, this.options)));
  }

  pastMs(column: string): number | null {
    const ms = this.#typed(column, (value) => toTime(column, value, this.options));
    if (ms !== null && !this.options.exact && ms > Date.now() + FUTURE_SLACK_MS) {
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
