// A viewer's own rows about a page's posts, such as marks and bookmarks. Few of the posts have one, so one range of an
// index by post id costs far less than a probe for each post.
import { byKeys, defineRead, defineRowsLoader, type Context } from '@fanline/platform';
import { defineFact, type Fact } from './facts.ts';
import type { PostKey } from './key.ts';

/** A range stops at this many rows, and the older posts are then probed. */
const MOST_IN_RANGE = 64;

interface OwnRows<Row> {
  fact: Fact<Row[]>;
  /** For any account, and one post. */
  load: (context: Context, userId: bigint, post: PostKey) => Promise<Row[] | null>;
}

/** The table's key starts with `user_id, author_id, post_id`. It needs an index on `user_id, post_id` with the condition `isLive`. */
export function defineOwnRows<Row extends PostKey>(
  table: string,
  isLive: string,
  columns: string[] = [],
): OwnRows<Row> {
  const select = ['author_id AS "authorId"', 'post_id AS id', ...columns].join();
  const readRange = defineRead<Row>({
    name: `read-${table}-in-range`,
    types: { userId: 'bigint', lowId: 'bigint', highId: 'bigint' },
    text: `SELECT ${select} FROM ${table} WHERE user_id = :userId AND post_id BETWEEN :lowId AND :highId AND ${isLive}
      ORDER BY post_id DESC LIMIT ${MOST_IN_RANGE}`,
    ofEach: true,
    mostCalls: 100,
    isShort: true,
  });
  const probe = defineRowsLoader(
    byKeys<Row & { userId: bigint }>(
      `read-${table}-on-posts`,
      `user_id AS "userId", ${select}`,
      table,
      { user_id: 'bigint', author_id: 'bigint', post_id: 'bigint' },
      `AND (${isLive}) IS TRUE OFFSET 0`,
    ),
    ({ userId, authorId, id }): [bigint, bigint, bigint] => [userId, authorId, id],
  );
  const load: OwnRows<Row>['load'] = (context, userId, { authorId, id }) =>
    probe(context, [userId, authorId, id]);

  async function loadPage(context: Context, posts: PostKey[], userId: bigint): Promise<(Row[] | null)[]> {
    let [lowId, highId] = [(posts[0] as PostKey).id, 0n];
    for (const { id } of posts) {
      if (id < lowId) lowId = id;
      if (id > highId) highId = id;
    }
    const rows = await readRange(context.platform.db, { userId, lowId, highId });
    const cutAt = rows[MOST_IN_RANGE - 1]?.id;
    const rowsOn = (post: PostKey): Row[] | null => {
      const isOnPost = ({ id, authorId }: Row): boolean => id === post.id && authorId === post.authorId;
      return rows.some(isOnPost) ? rows.filter(isOnPost) : null;
    };
    if (cutAt === undefined) return posts.map(rowsOn);
    return Promise.all(
      posts.map(async (post) => (post.id > cutAt ? rowsOn(post) : load(context, userId, post))),
    );
  }

  return {
    fact: defineFact(
      (post) => (post.viewerId === null ? null : post),
      (context, posts, viewerId) => loadPage(context, posts, viewerId as bigint),
    ),
    load,
  };
}
