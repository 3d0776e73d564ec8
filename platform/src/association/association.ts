// An association ties actors to targets, as follows tie followers to accounts. It has three tables:
//   the forward table, which is the source of truth, on the actor's shard: the two keys, `state`, `since` and `version`;
//   the inverse index, a copy on the target's shard: the same, and `state_before`;
//   the counts, on the target's shard: the target's key, `slot` and `count`.
// The feature writes the forward table and emits an event. A subscriber then updates the index and the counts, and the
// newest version wins if events arrive out of order. The index lags, so it never grants access. Paging, counting,
// sweeping, importing and auditing are written once, in this folder.
import type { Event, EventKind, Payload } from '../events/event.ts';
import type { Emit } from '../events/outbox.ts';
import type { RowName } from '../memory/journal.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import type { Traced } from '../telemetry/tracer.ts';

/** The state of a link that has ended or never began. */
export const NONE = 0;

/** One actor's tie to one target. A key is the values of its columns with colons between them, so none holds a colon. */
export interface Link extends Traced {
  actor: string;
  target: string;
  state: number;
  since: Date | null;
  /** Rises with each change of the actor's row. */
  version: number;
  /** The state that the actor's row had before, if the link comes from an event that tells it. */
  before?: number;
  /** The values of the association's `copied` columns, with colons between them. */
  copied?: string;
}

/** The payload of an event about a link. `other` is the target; `actor` is left out if it is the event's account. */
export type LinkChange = {
  actor?: string;
  other: string;
  state: number;
  sinceMs: number | null;
  version: number;
  before?: number;
};

/** What an event says, whichever subscriber it is for. */
type Told = Pick<Event, 'kind' | 'userId' | 'data'>;

export interface KeyColumn {
  type: 'bigint' | 'int' | 'text';
  forward: string;
  /** Its name in the index and, for a column of the target, in the counts. */
  index: string;
}

export interface Association {
  /** What an actor is to its target, such as `follower`. It names the subscriber and the audit's findings. */
  name: string;
  /** The forward table may be a subquery with a name. An association that nobody counts has no counts. For `days`, see `days.ts`. */
  tables: { forward: string; index: string; counts?: string; days?: string };
  /**
   * For a forward table that is a subquery of some of a table's rows: the same subquery over all of them, whose key must be
   * the actor's columns. A row may give several links, and one that gives none has a null target. The audit steps through this, so that no step is long.
   */
  unfilteredForward?: string;
  /** The first column of each key is the id of the account or space on whose shard that side is stored. */
  actor: KeyColumn[];
  target: KeyColumn[];
  /** Further columns of the forward table that the index has under the same names, so that a read can narrow by them. */
  copied?: string[];
  /** The names of the states by number, starting with NONE. */
  states: string[];
  /** The state that the counts count. */
  counted: number;
  /** The targets that share this many first columns have their counts read together. By default each is read alone. */
  countedBy?: number;
  /** The kinds of event that tell of a new state. */
  changes: EventKind[];
  /** For events whose payload is no LinkChange: the links that one tells of, and what its payload must hold for a link. */
  payloads?: { linksIn(event: Told): Link[]; partFor(link: Link): Payload };
  /** Takes the lock under which the account's rows in the forward table change. */
  lockActor(tx: Transaction, userId: bigint): Promise<unknown>;
  /** Emits the events that are to commit with a link, if the index takes it. */
  onIndexed?(emit: Emit, link: Link): void;
  /** The shared rows, besides the counts, that change with the counted links to a target. */
  sharedRowsOf?(target: string): RowName[];
  /** What else the journal is to name whenever the index takes a link. */
  rowsOfLink?: (link: Link) => RowName[];
  /** Runs after that transaction, for all the links of the events, and again if it fails. */
  afterIndexed?(platform: Platform, links: Link[]): Promise<void>;
}

export type Side = 'forward' | 'index';

export const partsOf = (key: string): string[] => key.split(':');

/** The account on whose shard the key is stored. */
export const ownerOf = (key: string): bigint => BigInt(String(partsOf(key)[0]));

/** The columns of a table's primary key, in order. */
export const columnsIn = ({ actor, target }: Association, side: Side): KeyColumn[] =>
  side === 'forward' ? [...actor, ...target] : [...target, ...actor];

/** A link's key in one table. */
export const keyIn = ({ actor, target }: Link, side: Side): string =>
  side === 'forward' ? `${actor}:${target}` : `${target}:${actor}`;

export const namesIn = (columns: KeyColumn[], side: Side): string[] => columns.map((column) => column[side]);

export const typesIn = (columns: KeyColumn[], side: Side): Record<string, string> =>
  Object.fromEntries(columns.map((column) => [column[side], column.type]));

/** SQL for the key of a row, as a Link has it. */
export const keySql = (columns: KeyColumn[], side: Side): string =>
  columns.map((column) => `${column[side]}::text`).join(` || ':' || `);

/** SQL that compares the columns with the first parameters of a statement. */
export const matchSql = (columns: KeyColumn[], side: Side): string =>
  columns.map((column, index) => `${column[side]} = $${index + 1}`).join(' AND ');

/** The select list that gives a Link from either table. */
export const linkSql = ({ actor, target, copied }: Association, side: Side): string =>
  `${keySql(actor, side)} AS actor, ${keySql(target, side)} AS target, state, since, version
    ${copied ? `, ${copied.map((column) => `${column}::text`).join(` || ':' || `)} AS copied` : ''}`;

/** The columns that both tables have besides the key. */
export const valueColumns = ({ copied = [] }: Association): string[] => [
  'state',
  'since',
  'version',
  ...copied,
];

/** A link's values for those. */
export const valuesIn = ({ state, since, version, copied }: Link): unknown[] => [
  state,
  since,
  version,
  ...(copied === undefined ? [] : partsOf(copied)),
];

/** The key before every real one. */
export const firstKey = (columns: KeyColumn[]): string =>
  columns.map(({ type }) => (type === 'text' ? '' : '-1')).join(':');

export const toChange = ({ actor, target, state, since, version, before }: Link): LinkChange => ({
  actor: actor.includes(':') ? actor : undefined,
  other: target,
  state,
  sinceMs: since?.getTime() ?? null,
  version,
  before,
});

export function linksIn({ payloads }: Association, event: Told): Link[] {
  if (payloads) return payloads.linksIn(event);
  const { actor, other, state, sinceMs, version, before } = event.data as LinkChange;
  const since = sinceMs === null ? null : new Date(sinceMs);
  return [{ actor: actor ?? String(event.userId), target: other, state, since, version, before }];
}
