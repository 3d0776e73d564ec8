import type { Audit, Difference, Platform } from '@fanline/platform';
import { isNewer, newestKeys, postCreated, publicPostId, TOP, type PostKey } from '@fanline/posts';
import { edgeChanged, followedIds, followIndexed, readEdge } from '@fanline/users';
import { readEpoch } from './epoch.ts';
import { dropTimelines, readTimeline } from './timeline.ts';

const MOST_ENTRIES = 10_000;

async function inspect(
  platform: Platform,
  readerId: bigint,
): Promise<{ missing: PostKey[]; disordered: boolean }> {
  const window = await readTimeline(platform, readerId, TOP, MOST_ENTRIES, { keepAlive: false });
  if (!window) return { missing: [], disordered: false };
  const { entries, floor, epoch } = window;
  const followed = await followedIds(platform, readerId);
  const due = await newestKeys(platform, followed, { before: TOP, oldest: floor }, MOST_ENTRIES);
  const pullRows = await platform.db.prisma.pullAuthor.findMany({
    where: { authorId: { in: [...new Set(due.map((post) => post.authorId))] } },
  });
  if (epoch !== (await readEpoch(platform))) return { missing: [], disordered: false };
  const pulledUpTo = new Map(pullRows.map((row) => [row.authorId, row.postId]));
  const held = new Set(entries.map(publicPostId));
  return {
    missing: due.filter(
      (post) => post.id > (pulledUpTo.get(post.authorId) ?? -1n) && !held.has(publicPostId(post)),
    ),
    disordered: entries.some((entry, index) => !isNewer(entries[index - 1] ?? TOP, entry)),
  };
}

/** In the order in which the events lead to one another, so that work which moves on meanwhile is still seen. */
async function isOnItsWay({ db }: Platform, readerId: bigint, { id, authorId }: PostKey): Promise<boolean> {
  const events = [
    { userId: readerId, kind: edgeChanged.name, payload: { path: ['other'], equals: String(authorId) } },
    { userId: authorId, kind: followIndexed.name, payload: { path: ['follower'], equals: String(readerId) } },
    { userId: authorId, kind: postCreated.name, payload: { path: ['post'], equals: String(id) } },
  ];
  for (const where of events) if ((await db.prisma.outbox.count({ where })) > 0) return true;
  return false;
}

async function faultOf(platform: Platform, readerId: bigint): Promise<string | null> {
  const { missing, disordered } = await inspect(platform, readerId);
  if (disordered) return 'is out of order';
  for (const post of missing) {
    const { version } = await readEdge(platform, readerId, post.authorId);
    if (await isOnItsWay(platform, readerId, post)) continue;
    const again = await inspect(platform, readerId);
    // A follow that ended and began again meanwhile has put new work on its way.
    if ((await readEdge(platform, readerId, post.authorId)).version !== version) continue;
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
