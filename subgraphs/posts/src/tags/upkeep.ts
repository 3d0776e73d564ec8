// The work that visits many posts for the index of tags: its first fill, an account's erasure, and the audit.
import { isDeepStrictEqual } from 'node:util';
import { defineSweep, isPending, MAX_ID } from '@fanline/platform';
import type { Audit, Difference, EventKind, Platform, Statement, SweepStep } from '@fanline/platform';
import { accountDeleted } from '@fanline/users';
import { keyInText, keyText, publicPostId, type PostKey } from '../pipeline/key.ts';
import { findDrift, indexTags, MAY_HAVE_TAGS, syncTags } from './indexing.ts';

/** A migration emits this for the posts of an earlier release. It belongs to no account, and so has the id 0. */
export const tagsInstalled: EventKind = { name: 'tags.installed', lane: 'sweep' };

const STEP = 500;

// Each takes the key to go on after, and the last author. A step looks at STEP rows, however few of them are of interest.
const SCANS: Record<'posts' | 'index', Statement<PostKey & { isOfInterest: boolean }>> = {
  posts: {
    name: 'scan-posts-for-tags',
    text: `SELECT id, author_id AS "authorId", ${MAY_HAVE_TAGS} AS "isOfInterest" FROM posts
      WHERE (author_id, id) > ($1, $2) AND author_id <= $3 ORDER BY author_id, id LIMIT ${STEP}`,
  },
  index: {
    name: 'scan-tagged-posts',
    text: `SELECT post_id AS id, author_id AS "authorId", true AS "isOfInterest" FROM tagged_posts
      WHERE (author_id, post_id) > ($1, $2) AND author_id <= $3 ORDER BY author_id, post_id LIMIT ${STEP}`,
  },
};

/** The next posts of the authors from the first to the last, and where to go on. */
async function scan(
  { db }: Platform,
  table: keyof typeof SCANS,
  [first, last]: [bigint, bigint],
  after: string | null,
): Promise<{ keys: PostKey[]; next: string | null }> {
  const from = after === null ? { authorId: first, id: -1n } : keyInText(after);
  const rows = await db.query(SCANS[table], from.authorId, from.id, last);
  const keys = new Map(rows.filter((row) => row.isOfInterest).map((row) => [keyText(row), row]));
  const end = rows[STEP - 1];
  return { keys: [...keys.values()], next: end ? keyText(end) : null };
}

const syncStep = (table: keyof typeof SCANS, authors: (userId: bigint) => [bigint, bigint]): SweepStep => ({
  name: `tags-of-${table}`,
  async run(platform, { userId }, after) {
    const { keys, next } = await scan(platform, table, authors(userId), after);
    await syncTags(platform, keys);
    return next;
  },
});

const EVERYONE = (): [bigint, bigint] => [0n, MAX_ID];

export const indexAllTags = defineSweep('index-all-tags', tagsInstalled, [
  syncStep('posts', EVERYONE),
  syncStep('index', EVERYONE),
]);

export const eraseTags = syncStep('index', (userId) => [userId, userId]);

async function check(platform: Platform, keys: PostKey[], repair: boolean): Promise<Difference[]> {
  const { db } = platform;
  const differences: Difference[] = [];
  for (const drift of await findDrift(platform, keys)) {
    const { id, authorId, missing, stale } = drift;
    if (await isPending(db, indexTags.kinds, authorId, { post: String(id) })) continue;
    if (await isPending(db, [accountDeleted], authorId, {})) continue;
    // The post's event may have been finished since the first look, or the post edited again.
    if (!isDeepStrictEqual(await findDrift(platform, [drift]), [drift])) continue;
    if (repair) await syncTags(platform, [drift]);
    const detail = `${publicPostId(drift)} has ${missing.length} missing, ${stale.length} stale`;
    differences.push({ kind: 'tags', userId: authorId, detail });
  }
  return differences;
}

export const auditTags: Audit = async (platform, userIds, repair) => {
  const differences = new Map<string, Difference>();
  if (await isPending(platform.db, [tagsInstalled], 0n, {})) return [];
  for (const table of ['posts', 'index'] as const) {
    let after: string | null = null;
    do {
      const { keys, next } = await scan(platform, table, [userIds[0] ?? 0n, userIds.at(-1) ?? 0n], after);
      for (const found of await check(platform, keys, repair)) differences.set(found.detail, found);
      after = next;
    } while (after !== null);
  }
  return [...differences.values()];
};
