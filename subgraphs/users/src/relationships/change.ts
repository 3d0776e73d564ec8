import { isDeepStrictEqual } from 'node:util';
import { defineConditionalWrite, toChange, write } from '@fanline/platform';
import type {
  Call,
  Emit,
  EventKind,
  Link,
  LinkChange,
  Platform,
  Relationship,
  Statement,
  Transaction,
} from '@fanline/platform';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';
import { blockEnded, blockStarted, followEnded, followRequested, followStarted } from './events.ts';
import { lockRelationships, relationshipsLock } from './lock.ts';
import { findRelationship } from './relationship.ts';

export type Change = Partial<Omit<Relationship, 'userId' | 'otherId' | 'version'>>;

export type FollowChange = Pick<Relationship, 'state' | 'since' | 'askedAtOpening'>;

export const NOT_FOLLOWING: FollowChange = { state: NONE, since: null, askedAtOpening: null };

export const followingNow = (): FollowChange => ({
  state: FOLLOWING,
  since: new Date(),
  askedAtOpening: null,
});

const MOVE_COUNTS = `UPDATE following_counts SET following = following + $2::int, requested = requested + $3::int,
  follows_started = follows_started + $4::int, active_at = $5::timestamptz WHERE user_id = $1`;

const moveCounts: Statement<never> = { name: 'move-following-counts', text: MOVE_COUNTS };

/** The values of MOVE_COUNTS for a new follow state. */
function movesOf(before: Relationship, state: number): unknown[] {
  const moved = (counted: number): number => Number(state === counted) - Number(before.state === counted);
  return [before.userId, moved(FOLLOWING), moved(REQUESTED), Number(state === FOLLOWING), new Date()];
}

const kindOf = (state: number): EventKind<LinkChange> =>
  state === FOLLOWING ? followStarted : state === REQUESTED ? followRequested : followEnded;

/**
 * Changes a relationship in a transaction; the caller holds `lockRelationships` for its owner. Only a real change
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
  await tx.query(moveCounts, ...movesOf(before, state));
  return { actor: String(userId), target: String(otherId), state, since, version, before: before.state };
}

/** `saveChange`, with the events for a new follow state and for the start or end of a block. */
async function applyChange(tx: Transaction, emit: Emit, before: Relationship, change: Change): Promise<void> {
  const link = await saveChange(tx, before, change);
  if (link) emit(kindOf(link.state), before.userId, toChange(link));
  const { blockedAt = before.blockedAt } = change;
  if ((blockedAt === null) !== (before.blockedAt === null))
    emit(blockedAt ? blockStarted : blockEnded, before.userId, {
      other: String(before.otherId),
      version: before.version + 1,
    });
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

/** As `changeRelationship`, for what both accounts' rows must tell, so that each one's own row says what it may see. */
export function changeBothRows(
  platform: Platform,
  userId: bigint,
  otherId: bigint,
  decide: (mine: Relationship, theirs: Relationship) => [mine: Change, theirs: Change],
): Promise<void> {
  return write(platform, async (tx, emit) => {
    for (const id of userId < otherId ? [userId, otherId] : [otherId, userId])
      await lockRelationships(tx, id);
    const mine = await findRelationship(tx, userId, otherId);
    const theirs = await findRelationship(tx, otherId, userId);
    const [myChange, theirChange] = decide(mine, theirs);
    await applyChange(tx, emit, mine, myChange);
    await applyChange(tx, emit, theirs, theirChange);
  });
}

/**
 * Makes a conditional write that gives a relationship a new follow state. It answers false, and writes nothing, if the row has
 * changed since `before` was read or the condition fails. In the condition, $1 is the row's owner, $6 the other account,
 * and its own `count` values start at $11.
 */
export function defineFollowWrite(
  name: string,
  condition = 'true',
  count = 0,
): (
  platform: Platform,
  before: Relationship,
  change: FollowChange,
  more?: { locks: Call[]; values: unknown[] },
) => Promise<boolean> {
  const save = defineConditionalWrite(
    name,
    10 + count,
    `written AS (
      INSERT INTO relationships (user_id, other_id, state, since, asked_at_opening, version)
      SELECT $1::bigint, $6::bigint, $7::smallint, $8::timestamptz, $9::int, $10::int WHERE ${condition}
      ON CONFLICT (user_id, other_id) DO UPDATE SET state = excluded.state, since = excluded.since,
        asked_at_opening = excluded.asked_at_opening, version = excluded.version
      WHERE relationships.version = excluded.version - 1 RETURNING version
    ), counted AS (${MOVE_COUNTS} AND EXISTS (SELECT 1 FROM written))`,
  );
  return (
    platform,
    before,
    { state, since, askedAtOpening },
    { locks, values } = { locks: [], values: [] },
  ) => {
    const { userId, otherId } = before;
    const version = before.version + 1;
    return save(platform, {
      locks: [relationshipsLock(userId), ...locks],
      values: [...movesOf(before, state), otherId, state, since, askedAtOpening, version, ...values],
      kind: kindOf(state),
      data: toChange({
        actor: String(userId),
        target: String(otherId),
        state,
        since,
        version,
        before: before.state,
      }),
    });
  };
}
