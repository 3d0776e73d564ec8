import { isPending, type Audit, type Difference, type Platform } from '@fanline/platform';
import { isNewer, newestKeys, publicPostId, TOP, type PostKey } from '@fanline/posts';
import { followChanged, followedIds, followIndexed, followStarted, findRelationship } from '@fanline/users';
import { fanOut } from './fan-out.ts';
import { readStamp } from './stamp.ts';
import { dropTimelines, readTimeline } from './timeline.ts';

const MOST_ENTRIES = 10_000;

async function inspect(
  platform: Platform,
  readerId: bigint,
): Promise<{ missing: PostKey[]; disordered: boolean }> {
  const window = await readTimeline(platform, readerId, TOP, MOST_ENTRIES, { keepAlive: false });
  if (!window) return { missing: [], disordered: false };
  const { entries, floor, stamp } = window;
  const authorIds = await followedIds(platform, readerId);
  const due = await newestKeys(platform, {
    authorIds,
    range: { before: TOP, oldest: floor },
    limit: MOST_ENTRIES,
  });
  const pullRows = await platform.db.prisma.pullAuthor.findMany({
    where: { authorId: { in: [...new Set(due.map((post) => post.authorId))] } },
  });
  if (stamp !== (await readStamp(platform, readerId))) return { missing: [], disordered: false };
  const pulledUpTo = new Map(pullRows.map((row) => [row.authorId, row.postId]));
  const held = new Set(entries.map(publicPostId));
  return {
    missing: due.filter(
      (post) => post.id > (pulledUpTo.get(post.authorId) ?? -1n) && !held.has(publicPostId(post)),
    ),
    disordered: entries.some((entry, index) => !isNewer(entries[index - 1] ?? TOP, entry)),
  };
}

/** Looks for the events in the order in which they lead to one another, so that work which moves on meanwhile is still seen. */
const isOnItsWay = async ({ db }: Platform, readerId: bigint, { id, authorId }: PostKey): Promise<boolean> =>
  (await isPending(db, [followStarted, followChanged], readerId, { other: String(authorId) })) ||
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
  for (const userId of userIds) {
    const detail = await faultOf(platform, userId);
    if (detail === null) continue;
    if (repair) await dropTimelines(platform, [String(userId)]);
    differences.push({ kind: 'timeline', userId, detail });
  }
  return differences;
};
