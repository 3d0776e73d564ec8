// Whole sets of ids. Each comes as one string, which costs a tenth of a row for each id.
import { defineOwnRead, defineRead, FREE_PROBES, perRequest, type Platform } from '@fanline/platform';
import { viewerOf } from '../accounts/caller.ts';
import { FOLLOWING } from '../visibility/states.ts';
import { roughFollowingCount } from './counts.ts';

type Ids = { ids: string | null };

const types = { userId: 'bigint', now: 'timestamptz', limit: 'bigint' };

const IDS = `SELECT string_agg(other_id::text, ',') AS ids FROM`;

// The follows come from an index alone, which has no mutes.
const FOLLOWED = { types, text: `${IDS} relationships WHERE user_id = :userId AND state = ${FOLLOWING}` };
const readFollowed = defineRead<Ids>({ name: 'read-followed-ids', ofEach: true, mostCalls: 1, ...FOLLOWED });
const readFewFollowed = defineOwnRead<string>({ name: 'read-few-followed-ids', ...FOLLOWED });

/** Any further muted accounts are left to the rules. */
const MOST_MUTED = 5000;

const readMuted = defineOwnRead<string>({
  name: 'read-muted-ids',
  types,
  text: `${IDS} (SELECT other_id FROM relationships WHERE user_id = :userId AND muted_at IS NOT NULL
    AND (muted_until IS NULL OR muted_until > :now) LIMIT ${MOST_MUTED}) AS muted`,
});

const readLatest = defineOwnRead<string>({
  name: 'read-latest-unmuted-ids',
  types,
  text: `${IDS} (SELECT other_id FROM relationships WHERE user_id = :userId AND state = ${FOLLOWING}
    AND (muted_at IS NULL OR muted_until <= :now) ORDER BY since DESC LIMIT :limit) AS latest`,
});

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

/** The same for an account that is known to follow few. Its read shares a statement, which a long one would hold up. */
export const fewFollowedIds = async ({ db }: Platform, userId: bigint): Promise<bigint[]> =>
  split([{ ids: await readFewFollowed(db, { userId }) }]).map(BigInt);

export const latestUnmutedIds = async ({ db }: Platform, userId: bigint, limit: number): Promise<bigint[]> =>
  (await readLatest(db, { userId, limit, now: new Date() }))?.split(',').map(BigInt) ?? [];

export const followedByCaller = perRequest(async (context): Promise<bigint[]> => {
  const { id } = await viewerOf(context);
  return id === null ? [] : followedIds(context.platform, id);
});

export async function unmutedFollowedIds(platform: Platform, userId: bigint): Promise<bigint[]> {
  const [followed, muted] = await Promise.all([
    roughFollowingCount(platform, userId).then((count) =>
      (count > FREE_PROBES ? followedIds : fewFollowedIds)(platform, userId),
    ),
    readMuted(platform.db, { userId, now: new Date() }).then((ids) => new Set(ids?.split(',').map(BigInt))),
  ]);
  return muted.size > 0 ? followed.filter((id) => !muted.has(id)) : followed;
}

/** Use these only to deliver posts. They come from the index, which may lag and so never grants access. */
export const someFollowerIds = async ({ db }: Platform, userId: bigint, limit: number): Promise<string[]> =>
  split(await readFollowers(db, { userId, limit }));
