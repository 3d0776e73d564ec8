import { UsageError, type Transfer } from '@fanline/platform';

export interface HeaderOptions {
  as?: string;
  columns?: string;
  header?: boolean;
}

/** For each column that the file has, its position. */
export type Positions = Map<string, number>;

const plain = (name: string): string => name.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, '');

export class Columns {
  /** With --as, the owner's column is not in the file. */
  readonly required: string[];
  readonly #named: Map<string, string>;
  readonly #unread = new Set<string>();

  constructor(
    readonly kind: Transfer,
    { as, columns }: HeaderOptions,
    readonly onNote: (note: string) => void,
  ) {
    const all = Object.keys(kind.columns);
    this.required = all.slice(as === undefined ? 0 : 1, kind.required);
    this.#named = new Map(
      columns?.split(',').map((pair) => {
        const [column = '', header = ''] = pair.split('=').map((part) => part.trim());
        if (!all.includes(column) || header === '')
          throw new UsageError(`--columns takes pairs such as ${all[0]}=HEADER, for ${all.join(', ')}`);
        return [column, header];
      }),
    );
  }

  /** A column's own name wins over its other names; two of those are a tie that the user must break. */
  match(headers: string[]): Positions {
    const found = headers.map(plain);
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
      for (const names of [[plain(column)], others])
        if (!positions.has(column) && !this.#named.has(column)) claim(column, names);
    }
    return positions;
  }

  /** A misspelt is_private must not pass unseen. */
  noteUnread(headers: string[], positions: Positions): void {
    const read = [...positions.values()];
    const unread = headers.filter((name, index) => name && !read.includes(index) && !this.#unread.has(name));
    for (const name of unread) this.#unread.add(name);
    if (unread.length > 0) this.onNote(`columns left out: ${unread.join(', ')}`);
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
