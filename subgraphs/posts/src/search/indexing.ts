// Keeps `post_terms` equal to `termsOf` of the live posts.
import { setImmediate } from 'node:timers/promises';
import {
  byKeys,
  columnsOf,
  defineRowLoader,
  deleteByKeys,
  slicesOf,
  toColumns,
  valuesOf,
} from '@fanline/platform';
import type { BulkSession, Config, Platform, Statement, Subscriber } from '@fanline/platform';
import { keyText, newestFirst, type PostKey } from '../hydration/key.ts';
import { readLivePost, type Post } from '../hydration/post.ts';
import {
  postCreated,
  postDeleted,
  postExpired,
  postModerated,
  postTakenOut,
  postUpdated,
} from '../posts/events.ts';
import type { PostChange } from '../posts/events.ts';
import { audienceOrSpaceOf } from '../sources/hidden-groups.ts';
import { termsOf } from './terms.ts';

interface Entry {
  audience: bigint;
  /** As Postgres writes a list. */
  terms: string;
}

function entryOf(post: Post): Entry | null {
  const terms = termsOf(post);
  return terms && { audience: audienceOrSpaceOf(post), terms: `{${terms.join()}}` };
}

const KEY = { author_id: 'bigint', post_id: 'bigint' };

const loadStored = defineRowLoader(
  byKeys<PostKey & Entry>(
    'read-post-terms',
    'author_id AS "authorId", post_id AS id, audience, terms::text',
    'post_terms',
    KEY,
  ),
  ({ authorId, id }): [bigint, bigint] => [authorId, id],
);

const deleteRows = deleteByKeys<object>('delete-post-terms', 'post_id', 'post_terms', KEY);

const upsertSql = (
  rows: string,
): string => `INSERT INTO post_terms (author_id, post_id, audience, terms) ${rows}
  ON CONFLICT (author_id, post_id) DO UPDATE SET audience = excluded.audience, terms = excluded.terms`;

const upsertRows: Statement<never> = {
  name: 'store-post-terms',
  text: upsertSql(`SELECT author_id, post_id, audience, terms::int[]
    FROM unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::text[]) AS given (author_id, post_id, audience, terms)`),
};

/** A post whose row in the index is not the wanted one. */
export interface Drift extends PostKey {
  wanted: Entry | null;
}

/** How many posts are loaded at a time, so that long ones fit in memory. */
export const postsAtOnce = ({ MAX_POST_LENGTH }: Config): number =>
  Math.min(500, Math.ceil(5e6 / MAX_POST_LENGTH));

/** After working on texts for this long, it lets the process's requests run. */
const UNBROKEN_MS = 5;

export async function findDrift(platform: Platform, keys: PostKey[]): Promise<Drift[]> {
  const drift: Drift[] = [];
  for (const some of slicesOf(keys, postsAtOnce(platform.config))) {
    const [posts, rows] = await Promise.all([
      Promise.all(some.map((key) => readLivePost(platform, key))),
      Promise.all(some.map(({ authorId, id }) => loadStored.fresh(platform, [authorId, id]))),
    ]);
    let since = performance.now();
    for (const [at, { id, authorId }] of some.entries()) {
      const [post, row] = [posts[at], rows[at]];
      const wanted = post ? entryOf(post) : null;
      if (wanted?.terms !== row?.terms || wanted?.audience !== row?.audience)
        drift.push({ id, authorId, wanted });
      if (performance.now() - since > UNBROKEN_MS) since = await setImmediate().then(() => performance.now());
    }
  }
  return drift;
}

/** A statement ends after the post that takes it past this many characters, which is some 20,000 terms. So each is short. */
const CHARACTERS_AT_ONCE = 200_000;

async function mend({ db }: Platform, drift: Drift[]): Promise<void> {
  const gone = drift.flatMap(({ authorId, id, wanted }) => (wanted ? [] : [[authorId, id]]));
  if (gone.length > 0) await db.query(deleteRows, ...toColumns(gone));
  const left = drift.flatMap(({ authorId, id, wanted }) => (wanted ? { authorId, id, ...wanted } : []));
  while (left.length > 0) {
    let characters = 0;
    const last = left.findIndex(({ terms }) => (characters += terms.length) > CHARACTERS_AT_ONCE);
    const some = left.splice(0, last < 0 ? left.length : last + 1);
    const rows = some.map(({ authorId, id, audience, terms }) => [authorId, id, audience, terms]);
    // Citus inserts a VALUES list far faster, and elsewhere a statement that never changes keeps its plan.
    if (db.isPlain) await db.query(upsertRows, ...toColumns(rows));
    else await db.query({ text: upsertSql(valuesOf(rows)) }, ...rows.flat());
  }
}

/** It takes no lock, and looks again after each write. So of two workers that have read different texts, the later one mends it. */
export async function syncTerms(platform: Platform, keys: PostKey[]): Promise<void> {
  // A statement may not write a row twice, and two that write the same rows must take them in the same order.
  const distinct = newestFirst([...new Map(keys.map((key) => [keyText(key), key])).values()]);
  for (
    let drift = await findDrift(platform, distinct);
    drift.length > 0;
    drift = await findDrift(platform, drift)
  )
    await mend(platform, drift);
}

export const indexTerms: Subscriber<PostChange> = {
  name: 'index-post-terms',
  kinds: [postCreated, postUpdated, postDeleted, postModerated, postExpired, postTakenOut],
  handle: (platform, events) =>
    syncTerms(
      platform,
      events.map(({ userId, data }) => ({ id: BigInt(data.post), authorId: userId })),
    ),
};

/** What `entryOf` reads. */
const READ_FIELDS =
  `id authorId text mediaIds attachments poll kind audience moderation isExpired deletedAt replyToId repostId
  spaceIds takenOutOf`.split(/\s+/);

/** For an import. `table` has new posts, in the columns of `posts`. */
export async function indexTermsInBulk(session: BulkSession, table: string): Promise<void> {
  const columns = columnsOf(Object.fromEntries(READ_FIELDS.map((field) => [field, field])), table);
  await session.deriveRows<Post>(
    'new_terms',
    'author_id bigint, post_id bigint, audience bigint, terms int[]',
    `SELECT ${columns}, json_build_object('isPrivate', is_private, 'limited', limited) AS author
      FROM ${table} JOIN users ON users.id = author_id WHERE ${table}.deleted_at IS NULL AND NOT deleted`,
    (post) => {
      const entry = entryOf(post);
      return entry ? [[post.authorId, post.id, entry.audience, entry.terms]] : [];
    },
  );
  // A window of time is cheaper to search if its rows lie together.
  await session.run(upsertSql('SELECT * FROM new_terms ORDER BY post_id'));
}
