import { backgroundContext, isPending, type Audit, type Difference, type Platform } from '@fanline/platform';
import { newestKeys, publicPostId, TOP, WHOLE_FEED, type PostKey } from '@fanline/posts';
import { followedIds, followIndexed, followStarted, findRelationship } from '@fanline/users';
import { absentFrom, isDisordered, MOST_ENTRIES, readPulled, readWhole } from './compare.ts';
import { fanOut } from './fan-out.ts';
import { readStamp } from './stamp.ts';
import { findSuspectReaders } from './suspects.ts';
import { dropTimelines } from './timeline.ts';

async function inspect(
  platform: Platform,
  readerId: bigint,
): Promise<{ missing: PostKey[]; disordered: boolean }> {
  const window = await readWhole(platform, readerId);
  if (!window) return { missing: [], disordered: false };
  const { entries, floor, stamp } = window;
  const authorIds = await followedIds(platform, readerId);
  const { candidates: due } = await newestKeys(backgroundContext(platform, 'audit'), authorIds, {
    range: { before: TOP, oldest: floor },
    limit: MOST_ENTRIES,
    filter: WHOLE_FEED,
  });
  const absent = absentFrom(entries, due);
  const isPulled = await readPulled(platform, absent);
  if (stamp !== (await readStamp(platform, readerId))) return { missing: [], disordered: false };
  return { missing: absent.filter((post) => !isPulled(post)), disordered: isDisordered(entries) };
}

/** Looks for the events in the order in which they lead to one another, so that work which moves on meanwhile is still seen. */
const isOnItsWay = async ({ db }: Platform, readerId: bigint, { id, authorId }: PostKey): Promise<boolean> =>
  (await isPending(db, [followStarted], readerId, { other: String(authorId) })) ||
  (await isPending(db, [followIndexed], authorId, { follower: String(readerId) })) ||
  isPending(db, fanOut.kinds, authorId, { post: String(id) });

async function faultOf(platform: Platform, readerId: bigint): Promise<string | null> {
  const { missing, disordered } = await inspect(platform, readerId);
  if (disordered) return 'is out of order';
  for (const post of missing) {
    const { version } = await findRelationship(platform.db, readerId, post.authorId);
    if (await isOnItsWay(platform, readerId, post)) continue;
    const again = await inspect(platform, readerId);
    // A follow that ended and began again meanwhile has put new work on its way.
    if ((await findRelationship(platform.db, readerId, post.authorId)).version !== version) continue;
    return again.missing.map(publicPostId).includes(publicPostId(post))
      ? `lacks ${publicPostId(post)}`
      : null;
  }
  return null;
}

/** Extra entries are no fault, since reads check every one. */
export const auditTimelines: Audit = async (platform, userIds, repair) => {
  const differences: Difference[] = [];
  for await (const userId of findSuspectReaders(platform, userIds)) {
    const detail = await faultOf(platform, userId);
    if (detail === null) continue;
    if (repair) await dropTimelines(platform, [String(userId)]);
    differences.push({ kind: 'timeline', userId, detail });
  }
  return differences;
};
