// A column that Fanline does not read may say that a row is private or gone, under any name and in any language. So a file
// whose rows would show something to others is refused until each such column is mapped, ignored or sent to `data`.
import { UsageError, type Transfer } from '@fanline/platform';
import { isAbsent, quote } from '../cells.ts';
import { findHidingField, namesPlace, ownColumnFor, plain, shownTestFor } from './hiding-columns.ts';
import { checkUnreadHeader } from './other-kinds.ts';
import { findSecretField, looksSecret } from './secret-fields.ts';

/** Says why a row must not be imported, going by one cell that is not read; undefined if it may be. */
export type CellCheck = (value: unknown) => string | undefined;

/** A table's own bookkeeping, and the settings in Mastodon's list of follows. Users and posts get no such exception. */
const HIDES_NOTHING = new Set(['id', 'updatedat', 'v', 'showboosts', 'notifyonnewposts', 'languages']);

/** A column with no header, or one that Gephi always writes. It counts only once a row fills it. */
const IS_OFTEN_EMPTY = /^(column\d+|label|timeset)$/;

/** Joins names up to a length, so that a message stays short whatever the file holds. */
export function listed(names: string[], between = ', ', length = 500): string {
  const text = names.join(between);
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** A header as a flag takes it, with nothing that a shell would need in quotes. */
const toWord = (header: string): string =>
  header.replaceAll(/[^\p{L}\p{N}_]+/gu, '_').replace(/(?<=.)_$/, '');

const ignoring = (names: string[]): string => `--ignore-columns ${listed(names.map(toWord), ',', 1000)}`;

const mayHide = (name: string, value: unknown, column = name): string =>
  `${name} is ${quote(value ?? '')}, which may hide the row; take such rows out, or pass ${ignoring([column])} if it hides nothing`;

/** Taking such a row out would lose a ban, and ignoring the column would let the account in. */
const mayBan = (name: string): string =>
  `${name} says that the account may be banned; write banned in a column state, and leave this one out`;

const mayPlace = (name: string): string =>
  `${name} may name a space whose posts are only for its members; import the spaces and pass --columns spaces=${toWord(name)}, or pass ${ignoring([name])} if it hides nothing`;

/** The columns of one file that are neither read nor ignored. */
export class UnreadColumns {
  readonly #seen = new Set<string>();
  readonly #unknown = new Set<string>();

  constructor(
    private readonly kind: Transfer,
    private readonly keepsExtras: boolean,
    private readonly onNote: (note: string) => void,
  ) {}

  /** Takes note of a header's columns, and gives the check for the cells of each. */
  add(names: string[]): (CellCheck | undefined)[] {
    const fresh = names.filter((name) => !this.#seen.has(name));
    for (const name of fresh) {
      this.#seen.add(name);
      checkUnreadHeader(name, plain(name), this.kind.name);
      const reason = this.#ifAsked(name);
      if (reason)
        this.onNote(
          `${name} is imported only with --columns ${reason[0]}=${toWord(name)}, since ${reason[1]}`,
        );
    }
    if (this.keepsExtras) {
      this.#noteKept(fresh);
      return names.map((name) => this.checkOfKept(name));
    }
    if (!this.isOfContent && fresh.length > 0) this.onNote(`columns left out: ${listed(fresh)}`);
    // Skipping a block would show more than importing one that has ended.
    return this.kind.onlyHides ? [] : names.map((name) => this.#checkOfLeftOut(name));
  }

  /** The column of this name that is read only if asked for, with the reason. */
  #ifAsked(name: string): [string, string] | undefined {
    return Object.entries(this.kind.onlyIfAsked ?? {}).find(([column]) => plain(column) === plain(name));
  }

  #adviceFor(name: string): string[] {
    const column = ownColumnFor(name, this.kind.name);
    return column ? [`${name} may belong in a column ${column}`] : [];
  }

  /** Users, spaces and posts. Any of their rows shows something to others. */
  get isOfContent(): boolean {
    return 'data' in this.kind.columns;
  }

  #noteKept(names: string[]): void {
    const secrets = names.filter(looksSecret);
    if (secrets.length > 0)
      throw new UsageError(
        `--extra-columns would let others read ${listed(secrets)}; pass ${ignoring(secrets)}, or rename a column that is public`,
      );
    if (names.length > 0) this.onNote(`columns kept in data, which others can read: ${listed(names)}`);
  }

  /** Knows the usual English names of columns that hide a row. */
  #checkOfName(name: string): CellCheck {
    const isShown = shownTestFor(name, this.kind.name);
    return (value) => {
      const isHidden = isShown?.(value) === false;
      if (isHidden && this.kind.name === 'members' && /ban|block/.test(plain(name))) return mayBan(name);
      if (isHidden)
        return namesPlace(name, this.kind.name)
          ? mayPlace(name)
          : [mayHide(name, value), ...this.#adviceFor(name)].join('; ');
      const inner = findHidingField(value, this.kind.name);
      return inner && mayHide(`${name}.${inner[0]}`, inner[1], name);
    };
  }

  /** For a column that goes into `data`. */
  checkOfKept(name: string): CellCheck {
    const findHiding = this.#checkOfName(name);
    return (value) => {
      const fault = findHiding(value);
      if (fault) return fault;
      const secret = findSecretField(value);
      return (
        secret &&
        `--extra-columns would let others read ${secret} in ${name}; pass ${ignoring([name])}, or take that field out`
      );
    };
  }

  #checkOfLeftOut(name: string): CellCheck | undefined {
    const key = plain(name);
    if (HIDES_NOTHING.has(key) && !this.isOfContent) return undefined;
    const isEdge = this.kind.isPair && !this.kind.hasOwnWords;
    // Gephi says here whether an edge goes one way or both.
    if (isEdge && key === 'type')
      return (value) =>
        isAbsent(value) || /^(un)?directed$/i.test(String(value)) ? undefined : mayHide(name, value);
    const mayBeWeight = isEdge && /^(column\d+|weight|value)$/.test(key);
    if (!mayBeWeight && !IS_OFTEN_EMPTY.test(key)) this.#unknown.add(name);
    const findHiding = this.isOfContent ? undefined : this.#checkOfName(name);
    return (value) => {
      const fault = findHiding?.(value);
      if (fault) return fault;
      // NetworkX writes {} after an edge that has no attributes.
      if (isAbsent(value) || value === '{}') return undefined;
      const weight = Number(typeof value === 'string' ? value.replace(',', '.') : value);
      if (!mayBeWeight || Number.isNaN(weight)) this.#unknown.add(name);
      // A weight of zero or less may mean no tie, or a hostile one.
      else if (weight <= 0) return mayHide(name, value);
      return undefined;
    };
  }

  /** Stops the import if the file has had an unknown column so far. */
  refuseUnknown(): void {
    const names = [...this.#unknown];
    if (names[0] === undefined) return;
    const field = this.#ifAsked(names[0])?.[0] ?? 'FIELD';
    const secrets = names.filter(looksSecret);
    const canKeep = this.isOfContent && secrets.length < names.length;
    const keep = `${secrets.length > 0 ? `${ignoring(secrets)} ` : ''}--extra-columns data`;
    throw new UsageError(
      [
        `Fanline does not know the ${names.length === 1 ? 'column' : 'columns'} ${listed(names)}.`,
        ...names.filter((name) => namesPlace(name, this.kind.name)).map((name) => `${mayPlace(name)}.`),
        ...names.flatMap((name) => this.#adviceFor(name)).map((advice) => `${advice}.`),
        ...(this.kind.name === 'spaces'
          ? ['Say who may read a space in a column reading, as everyone or members.']
          : []),
        'Take out any rows that such a column marks as private, unapproved or deleted. Then add:',
        `  ${ignoring(names)}  to leave out what is unknown`,
        ...(canKeep ? [`  ${keep}  to keep it in data, which others can read`] : []),
        `  --columns ${field}=${toWord(names[0].slice(0, 60)).replace(/^column_/, '')}  to read a column as one of Fanline's fields`,
      ].join('\n'),
    );
  }
}
