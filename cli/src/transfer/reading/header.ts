import { UsageError, type Transfer } from '@fanline/platform';
import { isAbsent } from '../cells.ts';
import type { ImportOptions } from '../options.ts';
import { EXTRAS, pick, type Positions, type RowReader } from '../row.ts';
import { plain, shownTestFor } from './hiding-columns.ts';
import { listed, UnreadColumns } from './unread-columns.ts';

/** The first column of a file of rejected rows. An import leaves it out. */
export const REASON_COLUMN = 'fanline_error';

/** The reader adds these to the rows that `--rows` finds, so only `--columns` gives them a meaning. */
const isAddedKey = (header: string): boolean => header === '_key' || header === '_parent';

/** The name of a column that has no header, by which messages and `--ignore-columns` know it. */
export const unnamedColumn = (index: number): string => `column_${index + 1}`;

export class Columns {
  /** With --as, the owner's column is not in the file. */
  readonly required: string[];
  /** For each column in `--columns`, the header, number or path that is given for it. */
  readonly named: Map<string, string>;
  readonly unread: UnreadColumns;
  readonly #ignored: string[];
  readonly #keepsExtras: boolean;

  constructor(
    readonly kind: Transfer,
    { as, columns, ignoreColumns, extraColumns }: ImportOptions,
    readonly onNote: (note: string) => void,
  ) {
    const all = Object.keys(kind.columns);
    this.required = all.slice(as === undefined ? 0 : 1, kind.required);
    this.#ignored = [REASON_COLUMN, ...(ignoreColumns?.split(',') ?? [])].map(plain);
    this.#keepsExtras = extraColumns !== undefined && all.includes(extraColumns);
    this.unread = new UnreadColumns(kind, this.#keepsExtras, onNote);
    this.named = new Map(
      columns?.split(',').map((pair) => {
        const [column = '', header = ''] = pair.split('=').map((part) => part.trim());
        if (!all.includes(column) || header === '')
          throw new UsageError(
            `--columns takes pairs, as in --columns ${all[0]}=HEADER for ${all.join(', ')}`,
          );
        if (header === '0') throw new UsageError('--columns numbers the columns from 1');
        return [column, header];
      }),
    );
  }

  get areNamed(): boolean {
    return this.named.size > 0;
  }

  /** The dotted paths into JSON that `--columns` gives. */
  get paths(): string[] {
    return [...this.named.values()].filter((header) => header.includes('.'));
  }

  #isLeftOut(header: string): boolean {
    return isAddedKey(header) || this.#ignored.includes(plain(header));
  }

  /** A column's own name wins over its other names; two of those are a tie that the user must break. */
  match(headers: string[]): Positions {
    const found = headers.map((name) => (this.#isLeftOut(name) ? '' : plain(name)));
    const positions: Positions = new Map();
    const claim = (column: string, names: string[]): void => {
      const at = found.flatMap((name, index) =>
        names.includes(name) && ![...positions.values()].includes(index) ? [index] : [],
      );
      if (at.length > 1)
        throw new UsageError(
          `${listed(
            at.map((index) => String(headers[index])),
            ' and ',
          )} could each be ${column}; choose with --columns ${column}=NUMBER`,
        );
      if (at[0] !== undefined) positions.set(column, at[0]);
    };
    for (const [column, header] of this.named) {
      if (/^[1-9]\d*$/.test(header)) positions.set(column, Number(header) - 1);
      // `user.id` is not `user_id`, though the two are alike without their punctuation.
      else if ((header.includes('.') || isAddedKey(header)) && headers.includes(header))
        positions.set(column, headers.indexOf(header));
      else claim(column, [plain(header)]);
    }
    const more = this.kind.moreHeaders?.(found);
    for (const [column, others] of Object.entries(this.kind.columns)) {
      const isAsked = found.includes('fanlineid') || (column === 'data' && this.#keepsExtras);
      if (this.kind.onlyIfAsked?.[column] && !isAsked) continue;
      for (const names of [[plain(column)], others, more?.[column] ?? []])
        if (!positions.has(column) && !this.named.has(column)) claim(column, names);
    }
    return positions;
  }

  /** Makes the reader of rows under this header. */
  readerOf(headers: string[], positions: Positions): RowReader {
    const read = [...positions.values()];
    const unread = headers
      .map((header, index) => ({ index, name: header || unnamedColumn(index) }))
      .filter(({ index, name }) => !read.includes(index) && !this.#isLeftOut(name));
    const checks = this.unread
      .add(unread.map(({ name }) => name))
      .map((check, at) => ({ index: unread[at]?.index ?? 0, check }));
    // A column named `data` that only `--extra-columns` has asked for is as unknown as the others.
    const dataAt = this.#keepsExtras && !this.named.has('data') ? positions.get('data') : undefined;
    if (dataAt !== undefined) checks.push({ index: dataAt, check: this.unread.checkOfKept('data') });
    // In Gephi's table of edges, this column says whether each goes one way or both.
    const typeAt = this.kind.isPair ? unread.find(({ name }) => plain(name) === 'type')?.index : undefined;
    return (values, line) => {
      const cells = pick(positions, values);
      if (this.#keepsExtras) {
        const extras = unread.filter(({ index }) => !isAbsent(values[index]));
        cells.data ??= null;
        if (extras.length > 0)
          cells[EXTRAS] = Object.fromEntries(extras.map(({ index, name }) => [name, values[index]]));
      }
      const isMutual = typeAt !== undefined && /^undirected$/i.test(String(values[typeAt]));
      const fault = checks.map(({ index, check }) => check?.(values[index])).find(Boolean);
      return { line, cells, isMutual, fault };
    };
  }

  /** The last header that may hide a row. A row that ends before it may have lost a cell, so its others cannot be trusted. */
  lastHiding(headers: string[], positions: Positions): number {
    if (this.kind.onlyHides) return -1;
    // Rows that people add by hand to a list of follows often leave out the state.
    const isExempt = (name: string, index: number): boolean =>
      this.#ignored.includes(plain(name)) ||
      (this.kind.name === 'follows' && positions.get('state') === index);
    return headers.findLastIndex(
      (name, index) => shownTestFor(name, this.kind.name) && !isExempt(name, index),
    );
  }

  missingFrom(positions: Positions): string[] {
    return [...new Set([...this.required, ...this.named.keys()])].filter((column) => !positions.has(column));
  }

  /** Whether a cell reads as a column's name rather than as data. */
  isName(cell: string): boolean {
    const name = plain(cell);
    const known = [...Object.entries(this.kind.columns).flat(2), ...this.named.values()].filter(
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
