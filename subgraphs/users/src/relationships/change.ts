import { isDeepStrictEqual } from 'node:util';
import { toChange, write } from '@fanline/platform';
import type { Emit, Link, Platform, Relationship, Statement, Transaction } from '@fanline/platform';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';
import { followEnded, followRequested, followStarted } from './events.ts';
import { lockRelationships } from './lock.ts';
import { findRelationship } from './relationship.ts';

export type Change = Partial<Omit<Relationship, 'userId' | 'otherId' | 'version'>>;

export const NOT_FOLLOWING: Change = { state: NONE, since: null, askedAtOpening: null };

export const followingNow = (): Change => ({ state: FOLLOWING, since: new Date(), askedAtOpening: null });

const moveCounts: Statement<never> = {
  name: 'move-following-counts',
  text: `UPDATE following_counts SET following = following + $2, requested = requested + $3,
    follows_started = follows_started + $4, active_at = $5 WHERE user_id = $1`,
};

/**
 * The one way in which a relationship changes; the caller holds `lockRelationships` for its owner. Only a real change
 * raises the version. If the follow state is new, this moves the owner's counts and returns the link for the index.
 */
export async function saveChange(
  tx: Transaction,
  before: Relationship,
  change: Change,
): Promise<Link | null> {
  if (isDeepStrictEqual({ ...before, ...change }, { ...before })) return null;
  const after = { ...before, ...change, version: before.version + 1 };
  const { userId, otherId, ...fields } = after;
  const where = { userId_otherId: { userId, otherId } };
  await tx.prisma.relationship.upsert({ where, create: after, update: fields, select: { version: true } });

  const { state, since, version } = after;
  if (state === before.state) return null;
  const moved = (counted: number): number => Number(state === counted) - Number(before.state === counted);
  await tx.query(
    moveCounts,
    userId,
    moved(FOLLOWING),
    moved(REQUESTED),
    Number(state === FOLLOWING),
    new Date(),
  );
  return { actor: String(userId), target: String(otherId), state, since, version };
}

/** `saveChange`, with the event for a new follow state. */
export async function applyChange(
  tx: Transaction,
  emit: Emit,
  before: Relationship,
  change: Change,
): Promise<void> {
  const link = await saveChange(tx, before, change);
  if (!link) return;
  const kind =
    link.state === FOLLOWING ? followStarted : link.state === REQUESTED ? followRequested : followEnded;
  emit(kind, before.userId, toChange(link));
}

/** Locks the owner's rows, and applies what `decide` makes of this one. It touches one shard. */
export function changeRelationship(
  platform: Platform,
  userId: bigint,
  otherId: bigint,
  decide: (relationship: Relationship) => Change,
): Promise<void> {
  return write(platform, async (tx, emit) => {
    await lockRelationships(tx, userId);
    const relationship = await findRelationship(tx, userId, otherId);
    await applyChange(tx, emit, relationship, decide(relationship));
  });
}
