import {
  badCursor,
  decodeCursor,
  encodeCursor,
  END_OF_TIME,
  MAX_ID,
  type Context,
  type PageArgs,
  type Statement,
} from '@fanline/platform';
import { isMuted } from '../visibility.ts';
import { walkToPage, type AccountConnection, type Walk } from '../walk.ts';
import { loadFollowerCount, loadFollowingCount } from './counts.ts';
import { FOLLOWING, loadEdge, REQUESTED } from './edge.ts';
import { followedIds } from './followed.ts';

interface Row {
  id: bigint;
  at: Date;
}

// A row comparison on the index's own columns makes the last page as cheap as the first.
const newestFirst = (
  name: string,
  table: string,
  other: string,
  time: string,
  where: string,
): Statement<Row> => ({
  name,
  text: `SELECT ${other} AS id, ${time} AS at FROM ${table}
    WHERE user_id = $1 AND ${where} AND (${time}, ${other}) < ($2, $3) ORDER BY ${time} DESC, ${other} DESC LIMIT $4`,
});

const readFollowing = newestFirst(
  'list-following',
  'relationships',
  'other_id',
  'since',
  `state = ${FOLLOWING}`,
);
const readBlocked = newestFirst(
  'list-blocked',
  'relationships',
  'other_id',
  'blocked_at',
  'blocked_at IS NOT NULL',
);
const readMuted = newestFirst('list-muted', 'relationships', 'other_id', 'muted_at', 'muted_at IS NOT NULL');
const readFollowers = newestFirst(
  'list-followers',
  'followers',
  'follower_id',
  'since',
  `state = ${FOLLOWING}`,
);
const readRequests = newestFirst(
  'list-requests',
  'followers',
  'follower_id',
  'since',
  `state = ${REQUESTED}`,
);

// The inner query keeps the planner on one probe for each id, off the index that would walk all followers.
const readFollowersAmong: Statement<Row> = {
  name: 'list-followers-among',
  text: `SELECT id, at FROM (SELECT follower_id AS id, since AS at, state FROM followers
      WHERE user_id = $1 AND follower_id = ANY($5::bigint[]) OFFSET 0) AS probed
    WHERE state = ${FOLLOWING} AND (at, id) < ($2, $3) ORDER BY at DESC, id DESC LIMIT $4`,
};

function list(
  context: Context,
  args: PageArgs,
  statement: Statement<Row>,
  userId: bigint,
  { keep, among }: { keep?: Walk<Row>['keep']; among?: bigint[] } = {},
): Promise<AccountConnection> {
  const [ms, id] = args.after == null ? [END_OF_TIME, MAX_ID] : decodeCursor('user', args.after);
  if (ms > END_OF_TIME) throw badCursor();
  return walkToPage<Row>(context, args, {
    start: { id, at: new Date(Number(ms)) },
    next: (after, limit) =>
      context.platform.db.query(statement, userId, after.at, after.id, limit, ...(among ? [among] : [])),
    keep,
    cursorOf: (row) => encodeCursor('user', row.at.getTime(), row.id),
  });
}

const hasState = async (context: Context, userId: bigint, otherId: bigint, state: number): Promise<boolean> =>
  (await loadEdge(context, userId, otherId)).state === state;

type List = (context: Context, userId: bigint, args: PageArgs) => Promise<AccountConnection>;

export const listFollowing: List = (context, userId, args) => list(context, args, readFollowing, userId);

export const listBlocked: List = (context, userId, args) => list(context, args, readBlocked, userId);

export const listMuted: List = (context, userId, args) =>
  list(context, args, readMuted, userId, {
    keep: async ({ id }) => isMuted(await loadEdge(context, userId, id), Date.now()),
  });

export const listFollowers: List = (context, userId, args) =>
  list(context, args, readFollowers, userId, { keep: ({ id }) => hasState(context, id, userId, FOLLOWING) });

export const listRequests: List = (context, userId, args) =>
  list(context, args, readRequests, userId, { keep: ({ id }) => hasState(context, id, userId, REQUESTED) });

/** The followers of `userId` whom `knowerId` follows, found by walking the smaller of the two sides. */
export async function listFollowersKnownTo(
  context: Context,
  userId: bigint,
  knowerId: bigint | null,
  args: PageArgs,
): Promise<AccountConnection> {
  if (knowerId === null) return list(context, args, readFollowersAmong, userId, { among: [] });
  const keep = async ({ id }: Row): Promise<boolean> =>
    (
      await Promise.all([
        hasState(context, id, userId, FOLLOWING),
        hasState(context, knowerId, id, FOLLOWING),
      ])
    ).every(Boolean);
  const [followers, following] = await Promise.all([
    loadFollowerCount(context, userId),
    loadFollowingCount(context, knowerId),
  ]);
  if (followers < following) return list(context, args, readFollowers, userId, { keep });
  return list(context, args, readFollowersAmong, userId, {
    keep,
    among: await followedIds(context.platform, knowerId),
  });
}
