// The newest posts of all authors.
import {
  batchOf,
  type Connection,
  type Context,
  type PageArgs,
  type Platform,
  type Statement,
} from '@fanline/platform';
import { requireStaff } from '@fanline/users';
import { keyInText, parsePostCursor, type PostKey } from '../hydration/key.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import { FOR_EVERYONE_SQL } from '../policy/prefilters.ts';

/** The live posts and replies below a key, newest first. */
export const readRecent: Statement<PostKey> = {
  name: 'list-recent-posts',
  text: `SELECT id, author_id AS "authorId" FROM posts
    WHERE num_nulls(deleted_at, repost_id) = 2 AND (id, author_id) < ($1, $2) ORDER BY id DESC, author_id DESC LIMIT $3`,
};

export function listRecent(context: Context, args: PageArgs): Promise<Connection<PostEdge>> {
  requireStaff(context);
  return pageOfPosts(context, args, {
    start: parsePostCursor(args.after),
    source: async ({ id, authorId }, limit) =>
      batchOf(await context.platform.db.query(readRecent, id, authorId, limit), limit),
  });
}

const PUBLIC_WINDOW = 10_000;

const readPublic: Statement<{ keys: string[] | null; lookedAt: number }> = {
  name: 'read-newest-public-posts',
  text: `WITH newest AS (
      SELECT id, author_id, row_number() OVER (PARTITION BY author_id ORDER BY id DESC) > $2 AS is_surplus FROM (
        SELECT id, author_id FROM posts WHERE ${FOR_EVERYONE_SQL.postByTime}
        ORDER BY id DESC, author_id DESC LIMIT ${PUBLIC_WINDOW}) AS looked_at)
    SELECT (SELECT count(*)::int FROM newest) AS "lookedAt", array(
      SELECT author_id::text || ':' || id::text FROM newest WHERE author_id IN (
        SELECT id FROM users WHERE id = ANY(array(SELECT author_id FROM newest)) AND ${FOR_EVERYONE_SQL.shownAuthor} OFFSET 0)
      ORDER BY is_surplus, id DESC LIMIT $1) AS keys`,
};

/** Candidates from the latest PUBLIC posts of public accounts, newest first. Those past `ofEachAuthor` come last. */
export async function newestPublic(
  { db }: Platform,
  limit: number,
  ofEachAuthor: number,
): Promise<{ keys: PostKey[]; lookedAt: number }> {
  const [row] = await db.query(readPublic, limit, ofEachAuthor);
  return { keys: row?.keys?.map(keyInText) ?? [], lookedAt: row?.lookedAt ?? 0 };
}
