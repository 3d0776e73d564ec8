import { byKeys, columnsOf, defineRowLoader, Prisma } from '@fanline/platform';
import type { Platform, Relationship, Sql } from '@fanline/platform';
import { AUDIENCE } from '../visibility/audiences.ts';
import { NONE } from '../visibility/states.ts';

/** What a follower may choose, as it is until they do, and once the follow has ended. */
export const USUAL_CHOICES = { showsReposts: true, notifiesOfPosts: false };

/** What a row has unless a block has ended its follow. */
export const NO_FORMER_AUDIENCE = { audienceBeforeBlock: AUDIENCE.PUBLIC, audienceUntil: null };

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
  ...NO_FORMER_AUDIENCE,
  ...USUAL_CHOICES,
});

export const KEY = { user_id: 'bigint', other_id: 'bigint' };
const readRows = byKeys<Relationship>(
  'read-relationships',
  columnsOf(Prisma.RelationshipScalarFieldEnum, 'relationships'),
  'relationships',
  KEY,
);

const loadWholeRow = defineRowLoader(readRows, ({ userId, otherId }): [bigint, bigint] => [userId, otherId]);

/** The whole row as it is now, for a conditional write to decide on. */
export const readRelationship = async (
  platform: Platform,
  userId: bigint,
  otherId: bigint,
): Promise<Relationship> =>
  (await loadWholeRow.fresh(platform, [userId, otherId])) ?? noRelationship(userId, otherId);

/** The whole row, as a transaction needs it. */
export const findRelationship = async (sql: Sql, userId: bigint, otherId: bigint): Promise<Relationship> =>
  (await sql.query(readRows, [userId], [otherId]))[0] ?? noRelationship(userId, otherId);
