import { byKeys, columnsOf, defineRowLoader, Prisma } from '@fanline/platform';
import type { Context, Platform, Relationship, Transaction } from '@fanline/platform';
import { NONE } from '../visibility/states.ts';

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
});

export const RELATIONSHIP_COLUMNS = columnsOf(Prisma.RelationshipScalarFieldEnum, 'relationships');

const readRows = byKeys<Relationship>('read-relationships', RELATIONSHIP_COLUMNS, 'relationships', {
  user_id: 'bigint',
  other_id: 'bigint',
});

const loadRow = defineRowLoader(readRows, ({ userId, otherId }): [bigint, bigint] => [userId, otherId]);

/** The row of `userId` about `otherId`, once in a request. Nobody has one about themselves, and neither has a null. */
export async function loadRelationship(
  context: Context,
  userId: bigint | null,
  otherId: bigint,
): Promise<Relationship> {
  const row = userId === null || userId === otherId ? null : await loadRow(context, [userId, otherId]);
  return row ?? noRelationship(userId ?? 0n, otherId);
}

/** Spares the request a later load of a row that it has read with RELATIONSHIP_COLUMNS. */
export const rememberRelationship = (context: Context, row: Relationship): void =>
  loadRow.prime(context, row);

export const readRelationship = async (
  platform: Platform,
  userId: bigint,
  otherId: bigint,
): Promise<Relationship> =>
  (await loadRow.fresh(platform, [userId, otherId])) ?? noRelationship(userId, otherId);

export const findRelationship = async (
  tx: Transaction,
  userId: bigint,
  otherId: bigint,
): Promise<Relationship> =>
  (await tx.query(readRows, [userId], [otherId]))[0] ?? noRelationship(userId, otherId);
