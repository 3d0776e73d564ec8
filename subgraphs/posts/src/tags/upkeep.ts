// The work that visits many posts for the index of tags: its first fill, a change of privacy, an erasure, and the audit.
import { isDeepStrictEqual } from 'node:util';
import { defineSweep, isPending, MAX_ID } from '@fanline/platform';
import type { Audit, Difference, EventKind, Platform, Statement, SweepStep } from '@fanline/platform';
import { accountDeleted, privacyChanged } from '@fanline/users';
import { keyInText, keyText, publicPostId, type PostKey } from '../hydration/key.ts';
import { findDrift, indexTags, MAY_HAVE_TAGS, syncTags } from './indexing.ts';

/** `migrate --finish` emits this for the posts of an earlier release. It belongs to no account, and so has the id 0. */
export const tagsInstalled: EventKind = { name: 'tags.installed', lane: 'sweep' };

// `syncTags` takes 500 posts at most. The audit mends one post at a time, so its steps can be longer.
const SYNC_STEP = 500;
const AUDIT_STEP = 2000;

type Scanned = PostKey & { isOfInterest: boolean; isLast: boolean };

/**
 * It takes the key to go on after, the last author, and how many rows to look at. Of those it gives the ones of interest,
 * and the last one if there were that many.
 */
const defineScan = (table: string, id: string, isOfInterest: string): Statement<Scanned> => ({
  name: `scan-${table}-for-tags`,
  text: `SELECT * FROM (SELECT *, row_number() OVER (ORDER BY "authorId", id) = $4 AS "isLast" FROM (
      SELECT ${id} AS id, author_id AS "authorId", ${isOfInterest} AS "isOfInterest" FROM ${table}
      WHERE (author_id, ${id}) > ($1, $2) AND author_id <= $3 ORDER BY author_id, ${id} LIMIT $4) AS step
    ) AS numbered WHERE "isOfInterest" OR "isLast"`,
});

const SCANS = {
  posts: defineScan('posts', 'id', MAY_HAVE_TAGS),
  index: defineScan('tagged_posts', 'post_id', 'true'),
};

/** The next posts of the authors from the first to the last, and where to go on. */
async function scan(
  { db }: Platform,
  table: keyof typeof SCANS,
  [first, last]: [bigint, bigint],
  after: string | null,
  size: number,
): Promise<{ keys: PostKey[]; next: string | null }> {
  const from = after === null ? { authorId: first, id: -1n } : keyInText(after);
  const rows = await db.query(SCANS[table], from.authorId, from.id, last, size);
  const keys = new Map(rows.filter((row) => row.isOfInterest).map((row) => [keyText(row), row]));
  const end = rows.find((row) => row.isLast);
  return { keys: [...keys.values()], next: end ? keyText(end) : null };
}

const syncStep = (table: keyof typeof SCANS, authors: (userId: bigint) => [bigint, bigint]): SweepStep => ({
  name: `tags-of-${table}`,
  async run(platform, { userId }, after) {
    const { keys, next } = await scan(platform, table, authors(userId), after, SYNC_STEP);
    await syncTags(platform, keys);
    return next;
  },
});

const EVERYONE = (): [bigint, bigint] => [0n, MAX_ID];

export const indexAllTags = defineSweep('index-all-tags', tagsInstalled, [
  syncStep('posts', EVERYONE),
  syncStep('index', EVERYONE),
]);

const ONE_ACCOUNT = (userId: bigint): [bigint, bigint] => [userId, userId];

export const eraseTags = syncStep('index', ONE_ACCOUNT);

export const indexTagsOfAccount = defineSweep('index-tags-of-account', privacyChanged, [
  eraseTags,
  syncStep('posts', ONE_ACCOUNT),
]);

async function check(platform: Platform, keys: PostKey[], repair: boolean): Promise<Difference[]> {
  const { db } = platform;
  const differences: Difference[] = [];
  for (const drift of await findDrift(platform, keys)) {
    const { id, authorId, missing, stale } = drift;
    if (await isPending(db, indexTags.kinds, authorId, { post: String(id) })) continue;
    if (await isPending(db, [accountDeleted, privacyChanged], authorId, {})) continue;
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
      const { keys, next } = await scan(
        platform,
        table,
        [userIds[0] ?? 0n, userIds.at(-1) ?? 0n],
        after,
        AUDIT_STEP,
      );
      for (const found of await check(platform, keys, repair)) differences.set(found.detail, found);
      after = next;
    } while (after !== null);
  }
  return [...differences.values()];
};
