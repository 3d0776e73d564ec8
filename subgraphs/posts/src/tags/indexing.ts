// Keeps `tagged_posts` equal to the tags of the live posts that are discoverable. No other post has a row, so that the work
// of passing over it cannot give it away.
import { byKeys, defineRowsLoader, deleteByKeys, journalCall, toColumns, valuesOf } from '@fanline/platform';
import type { BulkSession, Call, Platform, Subscriber } from '@fanline/platform';
import type { PostKey } from '../hydration/key.ts';
import { readLivePost } from '../hydration/post.ts';
import { isDiscoverable, PUBLIC } from '../policy/audience.ts';
import { CLEAR } from '../policy/moderation.ts';
import { FOR_EVERYONE_SQL } from '../policy/prefilters.ts';
import {
  postCreated,
  postDeleted,
  postExpired,
  postModerated,
  postUpdated,
  type PostChange,
} from '../posts/events.ts';
import { defineListing } from '../sources/listing.ts';
import { namesIn } from './find.ts';

export const TAGGED = defineListing<string>({
  table: 'tagged_posts',
  type: 'text',
  where: 'tag = :name',
  group: String(PUBLIC),
});

/** A condition that every post with a row in the index meets. */
export const MAY_HAVE_TAGS = `${FOR_EVERYONE_SQL.post} AND moderation = ${CLEAR} AND NOT is_expired AND (strpos(text, '#') > 0 OR strpos(text, '＃') > 0)`;

const loadStored = defineRowsLoader(
  byKeys<PostKey & { tag: string }>(
    'read-tags-of-posts',
    'author_id AS "authorId", post_id AS id, tag',
    'tagged_posts',
    { author_id: 'bigint', post_id: 'bigint' },
    'OFFSET 0',
    null,
  ),
  ({ authorId, id }): [bigint, bigint] => [authorId, id],
);

const deleteRows = deleteByKeys<object>('delete-tagged-posts', 'tag', 'tagged_posts', {
  tag: 'text',
  post_id: 'bigint',
  author_id: 'bigint',
});

export interface Drift extends PostKey {
  missing: string[];
  stale: string[];
}

export async function findDrift(platform: Platform, keys: PostKey[]): Promise<Drift[]> {
  const driftOf = async ({ id, authorId }: PostKey): Promise<Drift[]> => {
    const [post, rows] = await Promise.all([
      readLivePost(platform, { id, authorId }),
      loadStored.fresh(platform, [authorId, id]),
    ]);
    // The index follows `isExpired` and not the clock, so that every change of it has an event.
    const wanted =
      post && !post.isExpired && isDiscoverable({ ...post, expiresAt: null }) ? namesIn(post.text) : [];
    const stored = rows?.map(({ tag }) => tag) ?? [];
    const missing = wanted.filter((tag) => !stored.includes(tag));
    const stale = stored.filter((tag) => !wanted.includes(tag));
    return missing.length + stale.length > 0 ? [{ id, authorId, missing, stale }] : [];
  };
  return (await Promise.all(keys.map(driftOf))).flat();
}

/**
 * For up to 500 posts. It takes no lock, and looks again after each write. So of two workers that have read different
 * texts, the later one mends it.
 */
export async function syncTags(platform: Platform, keys: PostKey[]): Promise<void> {
  for (
    let drift = await findDrift(platform, keys);
    drift.length > 0;
    drift = await findDrift(platform, drift)
  ) {
    const rowsOf = (which: 'missing' | 'stale'): (string | bigint)[][] =>
      drift
        .flatMap((post) => post[which].map((tag) => [tag, post.id, post.authorId]))
        .toSorted((a, b) => (a.join() < b.join() ? -1 : 1));
    const [missing, stale] = [rowsOf('missing'), rowsOf('stale')];
    const changed = [...missing, ...stale].map(([tag]) => TAGGED.nameOf(String(tag)));
    const commit = (...call: Call): Promise<unknown> =>
      platform.db.commitAfter([journalCall([...new Set(changed)])], call);
    const text = `INSERT INTO tagged_posts (tag, post_id, author_id) ${valuesOf(missing)} ON CONFLICT DO NOTHING`;
    if (missing.length > 0) await commit({ text }, ...missing.flat());
    if (stale.length > 0) await commit(deleteRows, ...toColumns(stale));
  }
}

export const indexTags: Subscriber<PostChange> = {
  name: 'index-tags',
  kinds: [postCreated, postUpdated, postDeleted, postModerated, postExpired],
  handle: (platform, events) =>
    syncTags(
      platform,
      events.flatMap(({ userId, data }) =>
        data.parent || data.untagged ? [] : { id: BigInt(data.post), authorId: userId },
      ),
    ),
};

/** For an import. `table` has new posts, in the columns of `posts`. */
export async function indexTagsInBulk(session: BulkSession, table: string): Promise<void> {
  await session.deriveRows<{ id: bigint; author_id: bigint; text: string }>(
    'new_tags',
    'tag text COLLATE "C", post_id bigint, author_id bigint',
    `SELECT id, author_id, text FROM ${table} WHERE ${MAY_HAVE_TAGS}
      AND author_id IN (SELECT id FROM users WHERE ${FOR_EVERYONE_SQL.author} AND NOT limited)`,
    ({ id, author_id, text }) => namesIn(text).map((tag) => [tag, id, author_id]),
  );
  await session.run(
    'INSERT INTO tagged_posts (tag, post_id, author_id) SELECT tag, post_id, author_id FROM new_tags ON CONFLICT DO NOTHING',
  );
}
