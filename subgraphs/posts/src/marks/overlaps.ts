// The counts by day count an account once for each kind of reaction that it gave a post. An overlap is a row for an account
// that gave several kinds on one day, so their counts tell how many too many that is. They are counted by their set of kinds,
// and so stay right when a kind leaves REACTION_KINDS. `reactions/overlaps.ts` writes them.
import {
  byKeys,
  deleteByKeys,
  loadCounts,
  moveCounts,
  partsOf,
  toColumns,
  valuesOf,
} from '@fanline/platform';
import type { Association, Context, KeyColumn, Link, Queries, Transaction } from '@fanline/platform';
import { keyInText, keyText, type PostKey } from '../hydration/key.ts';
import { lockAccount } from '../posts/count.ts';
import { kindsOf } from './settings.ts';

const column = (name: string, type: KeyColumn['type']): KeyColumn => ({ type, forward: name, index: name });

/** It has only an index and counts. */
export const OVERLAPS: Association = {
  name: 'overlap',
  tables: { forward: 'marks', index: 'marker_overlaps', counts: 'marker_overlap_counts' },
  actor: [column('user_id', 'bigint')],
  target: [
    column('author_id', 'bigint'),
    column('post_id', 'bigint'),
    column('day', 'int'),
    column('kinds', 'text'),
  ],
  states: ['none', 'overlapping'],
  counted: 1,
  countedBy: 3,
  changes: [],
  lockActor: lockAccount,
};

/** By how many a day's reactions to a post, of the listed kinds that are not quiet, outnumber the accounts that gave them. */
export async function countRepeatedReactors(context: Context, post: PostKey, day: number): Promise<number> {
  const listed = kindsOf(context.platform.config).loud;
  if (listed.length <= 1) return 0;
  const [counts = []] = await loadCounts(OVERLAPS, context, [`${keyText(post)}:${day}`]);
  let repeats = 0;
  for (const [kinds, count] of counts)
    repeats += count * Math.max(0, kinds.split(',').filter((kind) => listed.includes(kind)).length - 1);
  return repeats;
}

/** An account and a post, as `author:post:account`. */
export type Pair = string;

export const pairOf = ({ actor, target }: Pick<Link, 'actor' | 'target'>): Pair =>
  `${keyText(keyInText(target))}:${actor}`;

export type Overlap = Pick<Link, 'actor' | 'target' | 'state' | 'since'>;

const PAIR = { author_id: 'bigint', post_id: 'bigint', user_id: 'bigint' };
const COLUMNS = `user_id::text AS actor, author_id::text || ':' || post_id::text || ':' || day::text || ':' || kinds AS target, state, NULL AS since`;

const readOfPairs = byKeys<Overlap>(
  'read-overlaps',
  COLUMNS,
  'marker_overlaps',
  PAIR,
  'AND num_nulls(user_id) = 0 OFFSET 0',
);

const deleteRows = deleteByKeys<Overlap>('delete-overlaps', COLUMNS, 'marker_overlaps', {
  author_id: 'bigint',
  post_id: 'bigint',
  day: 'int',
  kinds: 'text',
  user_id: 'bigint',
});

const keysOf = (overlaps: Overlap[]): string[][] =>
  overlaps.map(({ target, actor }) => partsOf(`${target}:${actor}`));

export async function readOverlaps(sql: Queries, pairs: Pair[]): Promise<Overlap[]> {
  const wanted = new Set(pairs);
  const rows = wanted.size > 0 ? await sql.query(readOfPairs, ...toColumns([...wanted].map(partsOf))) : [];
  return rows.filter((row) => wanted.has(pairOf(row)));
}

/** Adds and removes overlaps, and moves their counts to match. */
export async function changeOverlaps(tx: Transaction, entered: Overlap[], gone: Overlap[]): Promise<void> {
  const left = gone.length > 0 ? await tx.query(deleteRows, ...toColumns(keysOf(gone))) : [];
  const keys = keysOf(entered);
  const text = `INSERT INTO marker_overlaps (author_id, post_id, day, kinds, user_id) ${valuesOf(keys)}`;
  if (keys.length > 0) await tx.query({ text }, ...keys.flat());
  await moveCounts(OVERLAPS, tx, { entered, left });
}

export const removeOverlaps = async (tx: Transaction, pairs: Pair[]): Promise<void> =>
  changeOverlaps(tx, [], await readOverlaps(tx, pairs));
