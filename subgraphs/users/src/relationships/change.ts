import { isDeepStrictEqual } from 'node:util';
import { defineConditionalWrite, numbered, toChange, write } from '@fanline/platform';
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
  Types,
} from '@fanline/platform';
import { isBlockedEitherWay } from '../visibility/rules.ts';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';
import { saveBell } from './bells.ts';
import { blockEnded, blockStarted, followEnded, followRequested, followStarted } from './events.ts';
import { nameOfOwnRows, nameOfRelationship } from './live.ts';
import { lockRelationships, relationshipsLock } from './lock.ts';
import { findRelationship, USUAL_CHOICES } from './relationship.ts';
import { nameOfBlock } from './standing.ts';

export type Change = Partial<Omit<Relationship, 'userId' | 'otherId' | 'version'>>;

export type FollowChange = Pick<Relationship, 'state' | 'since' | 'askedAtOpening'>;

export const NOT_FOLLOWING: FollowChange = { state: NONE, since: null, askedAtOpening: null };

export const followingNow = (): FollowChange => ({
  state: FOLLOWING,
  since: new Date(),
  askedAtOpening: null,
});

/** What the row's owner has chosen, and so can query. A row also tells of the other's choices, which must send no notice. */
const CHOSEN = [
  'blockedAt',
  'mutedAt',
  'mutedUntil',
  'closeFriendAt',
  'showsReposts',
  'notifiesOfPosts',
] as const;

const MOVE_TYPES = {
  userId: 'bigint',
  following: 'int',
  requested: 'int',
  started: 'int',
  now: 'timestamptz',
};

const MOVE_COUNTS = `UPDATE following_counts SET following = following + :following, requested = requested + :requested,
  follows_started = follows_started + :started, changes = changes + 1, active_at = :now WHERE user_id = :userId`;

const moveCounts = numbered<never>({ name: 'move-following-counts', types: MOVE_TYPES, text: MOVE_COUNTS });

const countChange: Statement<never> = {
  name: 'count-relationship-change',
  text: 'UPDATE following_counts SET changes = changes + 1 WHERE user_id = $1',
};

/** The values of MOVE_COUNTS for a new follow state. */
function movesOf(
  { userId, state: before }: Relationship,
  state: number,
): Record<string, unknown> & { userId: bigint } {
  const moved = (counted: number): number => Number(state === counted) - Number(before === counted);
  const started = Number(state === FOLLOWING);
  return { userId, following: moved(FOLLOWING), requested: moved(REQUESTED), started, now: new Date() };
}

function linkOf(row: Relationship, { state, since }: FollowChange): Link {
  const version = row.version + 1;
  return { actor: String(row.userId), target: String(row.otherId), state, since, version, before: row.state };
}

const kindOf = (state: number): EventKind<LinkChange> =>
  state === FOLLOWING ? followStarted : state === REQUESTED ? followRequested : followEnded;

/**
 * Changes a relationship in a transaction; the caller holds `lockRelationships` for its owner. Only a real change
 * raises the version. If the follow state is new, this moves the owner's counts and returns the link for the index.
 * The follower's choices end with the follow.
 */
export async function saveChange(
  tx: Transaction,
  before: Relationship,
  change: Change,
): Promise<Link | null> {
  if (isDeepStrictEqual({ ...before, ...change }, { ...before })) return null;
  const wasCloseFriend = before.wasCloseFriend || before.closeFriendAt !== null;
  const after = { ...before, ...change, wasCloseFriend, version: before.version + 1 };
  if (after.state !== FOLLOWING) Object.assign(after, USUAL_CHOICES);
  const { userId, otherId, ...fields } = after;
  const where = { userId_otherId: { userId, otherId } };
  await tx.prisma.relationship.upsert({ where, create: after, update: fields, select: { version: true } });
  if (isBlockedEitherWay(after) !== isBlockedEitherWay(before)) tx.changes(nameOfBlock(userId, otherId));
  tx.changes(nameOfOwnRows(userId));
  if (after.state === before.state && CHOSEN.some((field) => !isDeepStrictEqual(after[field], before[field])))
    tx.changes(nameOfRelationship(userId, otherId));
  if (after.notifiesOfPosts !== before.notifiesOfPosts)
    await saveBell(tx, userId, otherId, after.notifiesOfPosts);

  if (after.state === before.state) return tx.query(countChange, userId).then(() => null);
  await tx.query(moveCounts.statement, ...moveCounts.valuesIn(movesOf(before, after.state)));
  return linkOf(before, after);
}

/** `isByOther` is set if a new follow state is the doing of the followed account, whose other devices are then told. */
interface Cause {
  isByOther?: boolean;
}

/** `saveChange`, with the events for a new follow state and for the start or end of a block. */
async function applyChange(
  tx: Transaction,
  emit: Emit,
  before: Relationship,
  change: Change,
  { isByOther }: Cause = {},
): Promise<void> {
  const link = await saveChange(tx, before, change);
  if (link && isByOther) tx.changes(nameOfRelationship(before.otherId, before.userId));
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
  cause?: Cause,
): Promise<void> {
  return write(platform, async (tx, emit) => {
    await lockRelationships(tx, userId);
    const relationship = await findRelationship(tx, userId, otherId);
    await applyChange(tx, emit, relationship, decide(relationship), cause);
  });
}

/** As `changeRelationship`, for what both accounts' rows must tell, so that each one's own row says what it may see. */
export function changeBothRows(
  platform: Platform,
  userId: bigint,
  otherId: bigint,
  decide: (mine: Relationship, theirs: Relationship) => [mine: Change, theirs: Change],
  cause?: Cause,
): Promise<void> {
  return write(platform, async (tx, emit) => {
    for (const id of userId < otherId ? [userId, otherId] : [otherId, userId])
      await lockRelationships(tx, id);
    const mine = await findRelationship(tx, userId, otherId);
    const theirs = await findRelationship(tx, otherId, userId);
    const [myChange, theirChange] = decide(mine, theirs);
    await applyChange(tx, emit, mine, myChange, cause);
    await applyChange(tx, emit, theirs, theirChange);
  });
}

/**
 * Makes a conditional write that gives a relationship a new follow state. It answers false, and writes nothing, if the row has
 * changed since `before` was read or the condition fails. The condition may name the row's `:userId`, `:otherId` and
 * `:askedAtOpening`, and parameters of its own `types`.
 */
export function defineFollowWrite(
  name: string,
  condition = 'true',
  types: Types = {},
): (
  platform: Platform,
  before: Relationship,
  change: FollowChange,
  more?: { locks: Call[]; values: object },
) => Promise<boolean> {
  const save = defineConditionalWrite(
    name,
    {
      ...MOVE_TYPES,
      otherId: 'bigint',
      state: 'smallint',
      since: 'timestamptz',
      askedAtOpening: 'int',
      version: 'int',
      ...types,
    },
    `written AS (
      INSERT INTO relationships (user_id, other_id, state, since, asked_at_opening, version)
      SELECT :userId, :otherId, :state, :since, :askedAtOpening, :version WHERE ${condition}
      ON CONFLICT (user_id, other_id) DO UPDATE SET state = excluded.state, since = excluded.since,
        asked_at_opening = excluded.asked_at_opening, version = excluded.version
      WHERE relationships.version = excluded.version - 1 RETURNING version
    ), counted AS (${MOVE_COUNTS} AND EXISTS (SELECT 1 FROM written))`,
  );
  return (platform, before, change, more) => {
    const { state, since, askedAtOpening } = change;
    const { userId, otherId } = before;
    const version = before.version + 1;
    return save(platform, {
      locks: [relationshipsLock(userId), ...(more?.locks ?? [])],
      values: { otherId, state, since, askedAtOpening, version, ...movesOf(before, state), ...more?.values },
      kind: kindOf(state),
      data: toChange(linkOf(before, change)),
    });
  };
}
