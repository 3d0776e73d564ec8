// Whole sets of ids. Each comes as one string, which costs a tenth of a row for each id.
import { perRequest, together, type Platform, type Statement } from '@fanline/platform';
import { viewerOf } from '../accounts/caller.ts';
import { FOLLOWING } from '../visibility/states.ts';

type Ids = Statement<{ ids: string | null }>;

/** A condition on `relationships`: followed, and not muted at the time `now`. It narrows a read; the rules still decide. */
export const unmutedFollowSql = (now: string): string =>
  `state = ${FOLLOWING} AND (muted_at IS NULL OR muted_until <= ${now})`;

const ownIds = (name: string, where: string): Ids => ({
  name,
  text: `SELECT string_agg(other_id::text, ',') AS ids FROM relationships WHERE user_id = $1 AND ${where}`,
});
const readFollowed = ownIds('read-followed-ids', `state = ${FOLLOWING}`);
const readUnmuted = ownIds('read-unmuted-ids', unmutedFollowSql('$2'));

const readLatest: Ids = {
  name: 'read-latest-unmuted-ids',
  text: `SELECT string_agg(other_id::text, ',') AS ids FROM (SELECT other_id FROM relationships
    WHERE user_id = $1 AND ${unmutedFollowSql('$3')} ORDER BY since DESC LIMIT $2) AS latest`,
};
const readFollowers = together<{ ids: string | null }>(
  {
    name: 'read-follower-ids',
    text: `SELECT string_agg(follower_id::text, ',') AS ids
    FROM (SELECT follower_id FROM followers WHERE user_id = $1 AND state = ${FOLLOWING} LIMIT $2) AS some_followers`,
  },
  ['bigint', 'bigint'],
);

const split = ([row]: { ids: string | null }[]): string[] => row?.ids?.split(',') ?? [];

/** There are at most MAX_FOLLOWING, unless an import brought more. */
export const followedIds = async ({ db }: Platform, userId: bigint): Promise<bigint[]> =>
  split(await db.query(readFollowed, userId)).map(BigInt);

export const latestUnmutedIds = async ({ db }: Platform, userId: bigint, limit: number): Promise<bigint[]> =>
  split(await db.query(readLatest, userId, limit, new Date())).map(BigInt);

export const followedByCaller = perRequest(async (context): Promise<bigint[]> => {
  const { id } = await viewerOf(context);
  return id === null ? [] : followedIds(context.platform, id);
});

export const unmutedFollowedIds = async ({ db }: Platform, userId: bigint): Promise<bigint[]> =>
  split(await db.query(readUnmuted, userId, new Date())).map(BigInt);

/** Use these only to deliver posts. They come from the index, which may lag and so never grants access. */
export const someFollowerIds = async ({ db }: Platform, userId: bigint, limit: number): Promise<string[]> =>
  split(await readFollowers(db, userId, limit));
