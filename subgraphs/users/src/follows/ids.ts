// Whole sets of ids. Each comes as one string, which costs a tenth of a row for each id.
import { defineRead, perRequest, type Platform, type Read } from '@fanline/platform';
import { viewerOf } from '../accounts/caller.ts';
import { FOLLOWING } from '../visibility/states.ts';

type Ids = { ids: string | null };

/** A condition on `relationships`: followed, and not muted at the time `:now`. It narrows a read; the rules still decide. */
export const UNMUTED_FOLLOW_SQL = `state = ${FOLLOWING} AND (muted_at IS NULL OR muted_until <= :now)`;

const types = { userId: 'bigint', now: 'timestamptz', limit: 'bigint' };

const defineOwnIds = (name: string, where: string): Read<Ids> =>
  defineRead({
    name,
    types,
    text: `SELECT string_agg(other_id::text, ',') AS ids FROM (SELECT other_id FROM relationships WHERE user_id = :userId AND ${where}) AS own`,
    mostCalls: 1,
  });
const readFollowed = defineOwnIds('read-followed-ids', `state = ${FOLLOWING}`);
const readUnmuted = defineOwnIds('read-unmuted-ids', UNMUTED_FOLLOW_SQL);
const readLatest = defineOwnIds(
  'read-latest-unmuted-ids',
  `${UNMUTED_FOLLOW_SQL} ORDER BY since DESC LIMIT :limit`,
);

const readFollowers = defineRead<Ids>({
  name: 'read-follower-ids',
  types,
  text: `SELECT string_agg(follower_id::text, ',') AS ids
    FROM (SELECT follower_id FROM followers WHERE user_id = :userId AND state = ${FOLLOWING} LIMIT :limit) AS some_followers`,
});

const split = ([row]: Ids[]): string[] => row?.ids?.split(',') ?? [];

/** There are at most MAX_FOLLOWING, unless an import brought more. */
export const followedIds = async ({ db }: Platform, userId: bigint): Promise<bigint[]> =>
  split(await readFollowed(db, { userId })).map(BigInt);

export const latestUnmutedIds = async ({ db }: Platform, userId: bigint, limit: number): Promise<bigint[]> =>
  split(await readLatest(db, { userId, limit, now: new Date() })).map(BigInt);

export const followedByCaller = perRequest(async (context): Promise<bigint[]> => {
  const { id } = await viewerOf(context);
  return id === null ? [] : followedIds(context.platform, id);
});

export const unmutedFollowedIds = async ({ db }: Platform, userId: bigint): Promise<bigint[]> =>
  split(await readUnmuted(db, { userId, now: new Date() })).map(BigInt);

/** Use these only to deliver posts. They come from the index, which may lag and so never grants access. */
export const someFollowerIds = async ({ db }: Platform, userId: bigint, limit: number): Promise<string[]> =>
  split(await readFollowers(db, { userId, limit }));
