import { byKeys, columnOf, columnsOf, defineRowLoader, loadLacking, Prisma } from '@fanline/platform';
import type { Context, Platform, Relationship, Sql } from '@fanline/platform';
import type { Standing } from '../visibility/rules.ts';
import { FOLLOWING, NONE } from '../visibility/states.ts';

/** What stands for a row that was never written. */
export const noRelationship = (userId: bigint, otherId: bigint): Relationship => ({
  userId,
  otherId,
  state: NONE,
  since: null,
  version: 0,
  askedAtOpening: null,
  blockedAt: null,
  blockedBy: false,
  mutedAt: null,
  mutedUntil: null,
  dismissed: false,
  closeFriendAt: null,
  closeFriendOf: false,
  wasCloseFriend: false,
});

const KEY = { user_id: 'bigint', other_id: 'bigint' };
// Only writes need these, and a feed page would parse them for each of its authors.
const {
  since: _since,
  version: _version,
  askedAtOpening: _asked,
  wasCloseFriend: _was,
  ...READ_FIELDS
} = Prisma.RelationshipScalarFieldEnum;

const STANDING_COLUMNS = columnsOf(READ_FIELDS, 'relationships');

/** A follow and nothing else, which is what most rows hold. */
export const plainFollow = (userId: bigint, otherId: bigint): Standing =>
  Object.assign(noRelationship(userId, otherId), { state: FOLLOWING });

/** SQL that is true if a row's Standing is `plainFollow`. That spares a statement from giving the row itself. */
export const isPlainFollowSql = (table: string): string =>
  Object.entries(plainFollow(0n, 0n))
    .filter(([field, value]) => field in READ_FIELDS && typeof value !== 'bigint')
    .map(([field, value]) => `${table}.${columnOf(field)} IS NOT DISTINCT FROM ${String(value)}`)
    .join(' AND ');

const loadRow = defineRowLoader(
  byKeys<Standing>('read-standings', STANDING_COLUMNS, 'relationships', KEY),
  ({ userId, otherId }): [bigint, bigint] => [userId, otherId],
);

const readRows = byKeys<Relationship>(
  'read-relationships',
  columnsOf(Prisma.RelationshipScalarFieldEnum, 'relationships'),
  'relationships',
  KEY,
);

/** The row of `userId` about `otherId`, once in a request. Nobody has one about themselves, and neither has a null. */
export async function loadRelationship(
  context: Context,
  userId: bigint | null,
  otherId: bigint,
): Promise<Standing> {
  const row = userId === null || userId === otherId ? null : await loadRow(context, [userId, otherId]);
  return row ?? noRelationship(userId ?? 0n, otherId);
}

/** The same for a page's pairs. */
export async function loadRelationships(
  context: Context,
  pairs: [bigint | null, bigint][],
): Promise<Standing[]> {
  const rows = await loadLacking(
    pairs,
    ([userId, otherId]) => (userId === null || userId === otherId ? null : undefined),
    (asked) => loadRow.many(context, asked as [bigint, bigint][]),
  );
  return pairs.map(([userId, otherId], at) => rows[at] ?? noRelationship(userId ?? 0n, otherId));
}

export const readRelationship = async (
  platform: Platform,
  userId: bigint,
  otherId: bigint,
): Promise<Standing> => (await loadRow.fresh(platform, [userId, otherId])) ?? noRelationship(userId, otherId);

const loadWholeRow = defineRowLoader(readRows, ({ userId, otherId }): [bigint, bigint] => [userId, otherId]);

/** The whole row as it is now, for a conditional write to decide on. */
export const readWholeRelationship = async (
  platform: Platform,
  userId: bigint,
  otherId: bigint,
): Promise<Relationship> =>
  (await loadWholeRow.fresh(platform, [userId, otherId])) ?? noRelationship(userId, otherId);

/** The whole row, as a transaction needs it. */
export const findRelationship = async (sql: Sql, userId: bigint, otherId: bigint): Promise<Relationship> =>
  (await sql.query(readRows, [userId], [otherId]))[0] ?? noRelationship(userId, otherId);
