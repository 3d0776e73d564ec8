// Reads a stretch of a listing's index for each of some names.
import { defineRead, type Database, type Read } from '@fanline/platform';
import type { PostKey } from '../hydration/key.ts';
import { WANTED_TYPES, wantedValues, type Wanted } from './range.ts';

/** A table of posts under names, such as spaces' ids or tags. A name that is an id owns its rows. */
export interface ListingIndex {
  table: string;
  type: 'bigint' | 'text';
  /** Picks the rows of `:name`, through an index that goes on with `post_id, author_id`. */
  where: string;
  /** The same through an index that has `kind` before those. Only a table with that column has one. */
  whereByKind?: string;
  /** SQL for the second part of a row's `groupOf`. */
  group: string;
}

export interface Run<Name> {
  name: Name;
  keys: (PostKey & { kind?: string })[];
}

/** A call for each name can share a statement with other requests, and Citus can route it. Past this, one call for all costs less. */
const FEW_NAMES = 8;

type Row = PostKey & { kind?: string; at: number };

function defineReads(
  index: ListingIndex,
  direction: 'ASC' | 'DESC',
  isByKind: boolean,
): Record<'one' | 'many', Read<Row>> {
  const { table, type, where, whereByKind, group } = index;
  const name = `list-${table}-${direction}${isByKind ? '-by-kind' : ''}`;
  const order = `ORDER BY id ${direction}, "authorId" ${direction} LIMIT :limit`;
  const runOf = (
    rows: string,
  ): string => `SELECT post_id AS id, author_id AS "authorId" ${whereByKind ? ', kind' : ''} FROM ${table}
    WHERE ${rows} AND (post_id, author_id) < (:beforeId, :beforeAuthorId) AND (post_id, author_id) >= (:oldestId, :oldestAuthorId)
      AND author_id::text || ':' || (${group})::text <> ALL(:hidden) ${order}`;
  // Each kind is a range of its own in the index.
  const text = isByKind
    ? `SELECT of_kind.* FROM unnest(:kinds) AS wanted_kind, LATERAL (${runOf(`${whereByKind} AND kind = wanted_kind`)}) AS of_kind ${order}`
    : runOf(where);
  const types = { ...WANTED_TYPES, hidden: 'text[]' };
  return {
    one: defineRead({
      name,
      types: { name: type, ...types },
      text,
      sharded: isByKind ? runOf(`${whereByKind} AND kind = ANY(:kinds)`) : undefined,
      ofEach: type === 'bigint' ? true : undefined,
      mostCalls: 250,
    }),
    many: defineRead({
      name: `${name}-of-many`,
      types: { names: `${type}[]`, ...types },
      text: `SELECT at::int - 1 AS at, run.* FROM unnest(:names) WITH ORDINALITY AS given (listed_name, at),
        LATERAL (${text.replaceAll(':name', 'listed_name')}) AS run`,
      mostCalls: 1,
    }),
  };
}

/** Up to `limit` entries of each name in the range, without the `hidden` groups. */
export type ReadRuns<Name> = (
  db: Database,
  names: readonly Name[],
  wanted: Wanted,
  hidden?: string[],
) => Promise<Run<Name>[]>;

export function defineRunReads<Name extends bigint | string>(
  index: ListingIndex,
  direction: 'ASC' | 'DESC' = 'DESC',
): ReadRuns<Name> {
  const ofAllKinds = defineReads(index, direction, false);
  const byKind = index.whereByKind ? defineReads(index, direction, true) : ofAllKinds;
  return async (db, names, wanted, hidden = []) => {
    const { one, many } = wanted.filter.kinds ? byKind : ofAllKinds;
    if (!db.isPlain || names.length <= FEW_NAMES)
      return Promise.all(
        names.map(async (name) => ({ name, keys: await one(db, wantedValues(wanted, { name, hidden })) })),
      );
    const runs = names.map((name): Run<Name> => ({ name, keys: [] }));
    for (const row of await many(db, wantedValues(wanted, { names: names.map(String), hidden })))
      runs[row.at]?.keys.push(row);
    return runs;
  };
}
