import { UsageError, type Transfer } from '@fanline/platform';
import { quote } from './cells.ts';
import { findHidingField, plain, shownTestFor } from './hiding-columns.ts';
import { checkUnreadHeader } from './other-kinds.ts';

export interface HeaderOptions {
  as?: string;
  columns?: string;
  header?: boolean;
  ignoreColumns?: string;
}

/** For each column that the file has, its position. */
export type Positions = Map<string, number>;

/** Says why a row must not be imported, going by its cells that are not read; null if it may be. */
export type Guard = (values: unknown[]) => string | null;

export class Columns {
  /** With --as, the owner's column is not in the file. */
  readonly required: string[];
  readonly #named: Map<string, string>;
  readonly #ignored: string[];
  readonly #unread = new Set<string>();

  constructor(
    readonly kind: Transfer,
    { as, columns, ignoreColumns }: HeaderOptions,
    readonly onNote: (note: string) => void,
  ) {
    const all = Object.keys(kind.columns);
    this.required = all.slice(as === undefined ? 0 : 1, kind.required);
    this.#ignored = ignoreColumns?.split(',').map(plain) ?? [];
    this.#named = new Map(
      columns?.split(',').map((pair) => {
        const [column = '', header = ''] = pair.split('=').map((part) => part.trim());
        if (!all.includes(column) || header === '')
          throw new UsageError(`--columns takes pairs such as ${all[0]}=HEADER, for ${all.join(', ')}`);
        return [column, header];
      }),
    );
  }

  get areNamed(): boolean {
    return this.#named.size > 0;
  }

  /** A column's own name wins over its other names; two of those are a tie that the user must break. */
  match(headers: string[]): Positions {
    const found = headers.map(plain).map((name) => (this.#ignored.includes(name) ? '' : name));
    const positions: Positions = new Map();
    const claim = (column: string, names: string[]): void => {
      const at = found.flatMap((name, index) =>
        names.includes(name) && ![...positions.values()].includes(index) ? [index] : [],
      );
      if (at.length > 1)
        throw new UsageError(
          `${at.map((index) => headers[index]).join(' and ')} could each be ${column}; choose with --columns ${column}=NUMBER`,
        );
      if (at[0] !== undefined) positions.set(column, at[0]);
    };
    for (const [column, header] of this.#named) {
      if (/^[1-9]\d*$/.test(header)) positions.set(column, Number(header) - 1);
      else claim(column, [plain(header)]);
    }
    for (const [column, others] of Object.entries(this.kind.columns)) {
      if (this.kind.onlyIfAsked?.[column] && !found.includes('fanlineid')) continue;
      for (const names of [[plain(column)], others])
        if (!positions.has(column) && !this.#named.has(column)) claim(column, names);
    }
    return positions;
  }

  /** Notes the columns that are not read, so that a misspelt one is seen, and returns the guard over their cells. */
  leaveOutOthers(headers: string[], positions: Positions): Guard {
    const read = [...positions.values()];
    const unread = [...headers.entries()].filter(
      ([index, name]) => name && !read.includes(index) && !this.#ignored.includes(plain(name)),
    );
    for (const [, name] of unread) checkUnreadHeader(name, plain(name), this.kind.name);
    const unnoted = unread.map(([, name]) => name).filter((name) => !this.#unread.has(name));
    for (const name of unnoted) this.#unread.add(name);
    if (unnoted.length > 0) this.onNote(`columns left out: ${unnoted.join(', ')}`);
    for (const [column, reason] of Object.entries(this.kind.onlyIfAsked ?? {}))
      for (const name of unnoted.filter((other) => plain(other) === plain(column)))
        this.onNote(`${name} is imported only with --columns ${column}=${name}, since ${reason}`);

    // Skipping a block would show more than importing one that has ended.
    return this.kind.onlyHides ? () => null : this.#guardOver(unread);
  }

  #guardOver(unread: [index: number, name: string][]): Guard {
    const kind = this.kind.name;
    const columns = unread.map(([index, name]) => ({ index, name, isShown: shownTestFor(name, kind) }));
    const fault = (name: string, value: unknown): string =>
      `${name} is ${quote(value ?? '')}, which may hide the row, and Fanline does not read that column; filter such rows out, or pass --ignore-columns if it hides nothing`;
    return (values) => {
      for (const { index, name, isShown } of columns) {
        if (isShown?.(values[index]) === false) return fault(name, values[index]);
        const inner = findHidingField(values[index], kind);
        if (inner) return fault(`${name}.${inner[0]}`, inner[1]);
      }
      return null;
    };
  }

  /** The last header that may hide a row. A row that ends before it may have lost a cell, so its others cannot be trusted. */
  lastHiding(headers: string[], positions: Positions): number {
    if (this.kind.onlyHides) return -1;
    // Rows that people add by hand to a list of follows often leave out the state.
    const isExempt = (name: string, index: number): boolean =>
      this.#ignored.includes(plain(name)) || positions.get('state') === index;
    return headers.findLastIndex(
      (name, index) => shownTestFor(name, this.kind.name) && !isExempt(name, index),
    );
  }

  missingFrom(positions: Positions): string[] {
    return [...new Set([...this.required, ...this.#named.keys()])].filter((column) => !positions.has(column));
  }

  /** Whether a cell reads as a column's name rather than as data. */
  isName(cell: string): boolean {
    const name = plain(cell);
    const known = [...Object.entries(this.kind.columns).flat(2), ...this.#named.values()].filter(
      (other) => !/^\d+$/.test(other),
    );
    return known.some((other) => plain(other) === name);
  }

  /** With no header, a pair is the first two columns. */
  withoutHeader(): Positions {
    const positions = this.match([]);
    if (this.kind.isPair)
      for (const [index, column] of this.required.entries())
        if (!positions.has(column)) positions.set(column, index);
    return positions;
  }
}
