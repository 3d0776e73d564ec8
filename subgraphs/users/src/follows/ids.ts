// Whole sets of ids. Each comes as one string, which costs a tenth of a row for each id.
import { defineOwnRead, defineRead, perRequest, type Platform, type Read } from '@fanline/platform';
import { viewerOf } from '../accounts/caller.ts';
import { FOLLOWING } from '../visibility/states.ts';

type Ids = { ids: string | null };

const types = { userId: 'bigint', now: 'timestamptz', limit: 'bigint' };

const IDS = `SELECT string_agg(other_id::text, ',') AS ids FROM`;

const defineOwnIds = (name: string, where: string): Read<Ids> =>
  defineRead({
    name,
    types,
    text: `${IDS} relationships WHERE user_id = :userId AND ${where}`,
    ofEach: true,
    mostCalls: 1,
  });
// The follows come from an index alone, which has no mutes.
const readFollowed = defineOwnIds('read-followed-ids', `state = ${FOLLOWING}`);
const readFewFollowed = defineOwnRead<string>({
  name: 'read-few-followed-ids',
  types,
  text: `${IDS} relationships WHERE user_id = :userId AND state = ${FOLLOWING}`,
});
const readMuted = defineOwnIds(
  'read-muted-ids',
  'muted_at IS NOT NULL AND (muted_until IS NULL OR muted_until > :now)',
);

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
    followedIds(platform, userId),
    readMuted(platform.db, { userId, now: new Date() }).then((rows) => new Set(split(rows).map(BigInt))),
  ]);
  return muted.size > 0 ? followed.filter((id) => !muted.has(id)) : followed;
}

/** Use these only to deliver posts. They come from the index, which may lag and so never grants access. */
export const someFollowerIds = async ({ db }: Platform, userId: bigint, limit: number): Promise<string[]> =>
  split(await readFollowers(db, { userId, limit }));
