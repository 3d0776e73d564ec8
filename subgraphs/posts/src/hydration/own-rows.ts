// A viewer's own rows about a page's posts, such as marks and bookmarks. Few of the posts have one, so one range of an
// index by post id costs far less than a probe for each post.
import { defineOwnRead, loadLacking, MAX_ID, perRequest, type Context } from '@fanline/platform';
import { defineFact, type Fact, type HydratedPost, type IdRange } from './facts.ts';
import type { PostKey } from './key.ts';

/** A range for this many posts stops at so many rows, and the older posts are then probed. */
const mostRowsFor = (posts: number): number => 2 * posts + 20;

/** It has all the rows of the posts in its range. */
interface Stretch<Row> extends Omit<IdRange, 'count'> {
  rows: (PostKey & Row)[];
}

interface OwnRows<Row> {
  fact: Fact<Row[]>;
  /** For any account, and one post. */
  load: (context: Context, userId: bigint, post: PostKey) => Promise<Row[] | null>;
}

export function rangeOf(ids: bigint[]): IdRange {
  const range = { lowId: MAX_ID, highId: 0n, count: ids.length };
  for (const id of ids) {
    if (id < range.lowId) range.lowId = id;
    if (id > range.highId) range.highId = id;
  }
  return range;
}

/** Undefined if the post is outside the stretch. */
function rowsOn<Row>(post: PostKey, stretch?: Stretch<Row>): Row[] | null | undefined {
  if (!stretch || post.id < stretch.lowId || post.id > stretch.highId) return undefined;
  let found: Row[] | null = null;
  for (const row of stretch.rows)
    if (row.id === post.id && row.authorId === post.authorId) (found ??= []).push(row);
  return found;
}

/**
 * The table needs an index on `user_id, post_id` with the condition `isLive`. `toRow` gets the texts of the `columns`.
 * `keyIn` gives the post that a post's rows are stored under.
 */
export function defineOwnRows<Row extends object>(
  table: string,
  isLive: string,
  columns: string[],
  toRow: (texts: (string | null)[]) => Row,
  keyIn: (post: HydratedPost) => PostKey = (post) => post,
): OwnRows<Row> {
  const readRange = defineOwnRead<[id: string, authorId: string, ...(string | null)[]][]>({
    name: `read-own-${table}`,
    types: { userId: 'bigint', lowId: 'bigint', highId: 'bigint', limit: 'bigint' },
    text: `SELECT array(SELECT ARRAY[${['post_id', 'author_id', ...columns].map((column) => `${column}::text`).join()}] FROM ${table}
      WHERE user_id = :userId AND post_id BETWEEN :lowId AND :highId AND ${isLive} ORDER BY post_id DESC LIMIT :limit)`,
  });

  async function readStretch(
    context: Context,
    userId: bigint,
    { lowId, highId, count }: IdRange,
  ): Promise<Stretch<Row>> {
    const limit = lowId === highId ? 2 ** 31 : mostRowsFor(count);
    const found = (await readRange(context.platform.db, { userId, lowId, highId, limit })) ?? [];
    const rows = found.map(([id, authorId, ...texts]) => ({
      id: BigInt(id),
      authorId: BigInt(authorId),
      ...toRow(texts),
    }));
    const cutAt = rows[limit - 1]?.id;
    return { lowId: cutAt === undefined ? lowId : cutAt + 1n, highId, rows };
  }

  const load: OwnRows<Row>['load'] = async (context, userId, post) =>
    rowsOn(post, await readStretch(context, userId, rangeOf([post.id]))) ?? null;

  // Each field that selects facts has a context of its own.
  const aheadIn = perRequest(
    () => new Map<Context, { userId: bigint; ids: IdRange; stretch: Promise<Stretch<Row>> }>(),
  );

  function readAhead(context: Context, userId: bigint, ids: IdRange): Promise<unknown> {
    const last = aheadIn(context).get(context);
    if (last?.userId === userId && last.ids.lowId <= ids.lowId && last.ids.highId >= ids.highId)
      return last.stretch;
    const stretch = readStretch(context, userId, ids);
    aheadIn(context).set(context, { userId, ids, stretch });
    return stretch;
  }

  async function loadPage(context: Context, posts: PostKey[], userId: bigint): Promise<(Row[] | null)[]> {
    const begun = aheadIn(context).get(context);
    const ahead = begun?.userId === userId ? await begun.stretch : undefined;
    return loadLacking(
      posts,
      (post) => rowsOn(post, ahead),
      async (others) => {
        const stretch = await readStretch(context, userId, rangeOf(others.map(({ id }) => id)));
        return loadLacking(
          others,
          (post) => rowsOn(post, stretch),
          (old) => Promise.all(old.map((post) => load(context, userId, post))),
        );
      },
    );
  }

  return {
    fact: defineFact(
      (post) => (post.viewerId === null ? null : keyIn(post)),
      (context, posts, viewerId) => loadPage(context, posts, viewerId as bigint),
      readAhead,
    ),
    load,
  };
}
