// What `change.ts` does for one row, an import does here for a whole file: the same lock, versions and counts. The
// follower index is written in the same transaction, and not by events.
import { indexInBulk, type BulkSession } from '@fanline/platform';
import { AUDIENCE, narrowestAudienceSql } from '../visibility/audiences.ts';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';
import { saveBellsInBulk } from './bells.ts';
import { FOLLOWERS } from './followers.ts';

/** SQL for each column of a row that the file leaves as it is. `stored` is the row, or all nulls if there is none. */
export const UNCHANGED = {
  state: `coalesce(stored.state, ${NONE})`,
  since: 'stored.since',
  asked_at_opening: 'stored.asked_at_opening',
  blocked_at: 'stored.blocked_at',
  blocked_by: 'coalesce(stored.blocked_by, false)',
  muted_at: 'stored.muted_at',
  muted_until: 'stored.muted_until',
  dismissed: 'coalesce(stored.dismissed, false)',
  close_friend_at: 'stored.close_friend_at',
  close_friend_of: 'coalesce(stored.close_friend_of, false)',
  was_close_friend: 'coalesce(stored.was_close_friend OR stored.close_friend_at IS NOT NULL, false)',
  audience_before_block: `coalesce(stored.audience_before_block, ${AUDIENCE.PUBLIC})`,
  audience_until: 'stored.audience_until',
  shows_reposts: 'coalesce(stored.shows_reposts, true)',
  notifies_of_posts: 'coalesce(stored.notifies_of_posts, false)',
};
const FIELDS = Object.keys(UNCHANGED);

/** SQL for the columns that change. */
export type Change = Partial<typeof UNCHANGED>;

export const NULL_TIME = 'NULL::timestamptz';

export const FOLLOW_ENDED = {
  state: String(NONE),
  since: NULL_TIME,
  asked_at_opening: 'NULL::int',
  close_friend_of: 'false',
} satisfies Change;

export const lockOwners = (session: BulkSession, from: string): Promise<number> =>
  session.run(`INSERT INTO following_counts (user_id) SELECT DISTINCT user_id FROM ${from} ORDER BY 1
    ON CONFLICT (user_id) DO UPDATE SET following = following_counts.following`);

/** `countRouteChange` for each `user_id` of a FROM clause. */
export const countRouteChanges = (session: BulkSession, from: string): Promise<number> =>
  session.run(`INSERT INTO following_counts (user_id, changes, route_changes) SELECT DISTINCT user_id, 1, 1 FROM ${from} ORDER BY 1
    ON CONFLICT (user_id) DO UPDATE SET changes = following_counts.changes + 1, route_changes = following_counts.route_changes + 1`);

/** SQL for a condition's new value, which is null if that is the old one. */
const ifChanged = (before: string, after: string): string => `nullif(${after}, ${before})`;

/** Whatever the file, a follower's choices end with the follow, and a block notes the audience that it ends for as long as it stands. */
function withConsequences(after: typeof UNCHANGED): typeof UNCHANGED {
  const isFollowing = `(${after.state}) = ${FOLLOWING}`;
  const underBlock = (without: string, ifEnded: string, otherwise: string): string =>
    `CASE WHEN (${after.blocked_at}) IS NULL AND NOT (${after.blocked_by}) THEN ${without}
      WHEN stored.state = ${FOLLOWING} THEN ${ifEnded} ELSE ${otherwise} END`;
  return {
    ...after,
    shows_reposts: `(NOT ${isFollowing} OR ${after.shows_reposts})`,
    notifies_of_posts: `(${isFollowing} AND ${after.notifies_of_posts})`,
    audience_before_block: underBlock(
      String(AUDIENCE.PUBLIC),
      narrowestAudienceSql('stored'),
      after.audience_before_block,
    ),
    audience_until: underBlock(NULL_TIME, 'now()', after.audience_until),
  };
}

/**
 * Fills the table `changes` with the new rows for those of the table `pairs` that meet `where`, and returns how many those
 * are. `was_set` is the value that `isSet` had.
 */
export function findChanges(
  session: BulkSession,
  pairs: string,
  where: string,
  change: Change,
  isSet = 'false',
): Promise<number> {
  const after = withConsequences({ ...UNCHANGED, ...change });
  const isGiven = (column: 'blocked_at' | 'close_friend_at'): string =>
    ifChanged(`stored.${column} IS NOT NULL`, `(${after[column]}) IS NOT NULL`);
  return session.derive(
    'changes',
    `SELECT user_id, other_id, coalesce(stored.version, 0) + 1 AS version, (${isSet}) IS TRUE AS was_set,
      ${UNCHANGED.state} AS state_before, (${after.since}) IS DISTINCT FROM stored.since AS is_retimed,
      ${isGiven('blocked_at')} AS now_blocks, ${isGiven('close_friend_at')} AS now_befriends,
      stored.close_friend_of IS TRUE AND NOT (${after.close_friend_of}) AS leaves_friends,
      ${UNCHANGED.notifies_of_posts} AS notified_before,
      ${Object.entries(after)
        .map(([name, value]) => `${value} AS ${name}`)
        .join()}
    FROM ${pairs} AS pair LEFT JOIN relationships stored USING (user_id, other_id) WHERE ${where}`,
  );
}

const moved = (state: number): string => `sum((state = ${state})::int - (state_before = ${state})::int)`;

async function writeRows(session: BulkSession): Promise<void> {
  const insert = `INSERT INTO relationships (user_id, other_id, version, ${FIELDS.join()})
    SELECT user_id, other_id, version, ${FIELDS.join()} FROM changes`;
  // A first version has no row yet, and a plain insert takes half the time of an upsert.
  await session.run(`${insert} WHERE version = 1 ORDER BY 1, 2`);
  await session.run(`${insert} WHERE version > 1 ON CONFLICT (user_id, other_id)
    DO UPDATE SET ${['version', ...FIELDS].map((name) => `${name} = excluded.${name}`).join()}`);
  // A rise in `follows_started` makes that reader's timeline refill, and no other.
  await session.run(`INSERT INTO following_counts (user_id, following, requested, follows_started)
    SELECT user_id, ${moved(FOLLOWING)}, ${moved(REQUESTED)}, max((state = ${FOLLOWING})::int) FROM changes WHERE state <> state_before GROUP BY 1
    ON CONFLICT (user_id) DO UPDATE SET following = following_counts.following + excluded.following,
      requested = following_counts.requested + excluded.requested,
      follows_started = following_counts.follows_started + excluded.follows_started`);
  await indexInBulk(FOLLOWERS, session, '(SELECT * FROM changes WHERE state <> state_before OR is_retimed)');
  await saveBellsInBulk(session);
}

const unlessBlocked = (column: 'state' | 'since' | 'asked_at_opening'): string =>
  `CASE WHEN now_blocks THEN ${FOLLOW_ENDED[column]} ELSE ${UNCHANGED[column]} END`;

/** What the other account's row must say of a change, since each account's own rows tell what it may see. */
const OTHER_SIDE: Change = {
  blocked_by: `coalesce(now_blocks, ${UNCHANGED.blocked_by})`,
  state: unlessBlocked('state'),
  since: unlessBlocked('since'),
  asked_at_opening: unlessBlocked('asked_at_opening'),
  close_friend_of: `coalesce(now_befriends, ${UNCHANGED.close_friend_of})`,
  close_friend_at: 'CASE WHEN NOT leaves_friends THEN stored.close_friend_at END',
};

/** Stores the table `changes`, and what follows from it for the other accounts' rows. The caller has locked the owners of both. */
export async function storeChanges(session: BulkSession): Promise<void> {
  await writeRows(session);
  const told = await session.derive(
    'other_sides',
    `SELECT other_id AS user_id, user_id AS other_id, now_blocks, now_befriends, leaves_friends FROM changes
    WHERE num_nonnulls(now_blocks, now_befriends) > 0 OR leaves_friends`,
  );
  if (told > 0) await findChanges(session, 'other_sides', 'true', OTHER_SIDE).then(() => writeRows(session));
}
