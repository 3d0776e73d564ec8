// The real page from one statement. It has no audiences, no muted words and no rule against echoes.
import pg from 'pg';

const FIRST = 20;
const LIMIT = FIRST + 1;

/** The columns of a post with its author. A missing quote has them all null. */
type PostColumns = [id: string, text: string, ...author: UserColumns];
type UserColumns = [id: string, handle: string, displayName: string];
type Row = [
  cursor: string,
  ...counts: [replies: number, reposts: number, likes: number],
  ...own: [isLiked: true | null, isReposted: true | null, isBookmarked: true | null],
  ...reposter: UserColumns,
  ...post: PostColumns,
  ...quoted: PostColumns,
];

const hasOwn = (table: string): string =>
  `(SELECT true FROM ${table} WHERE user_id = $1 AND post_id = post.id)`;

// Only the accounts with the newest last entries can be on the page. Each LIMIT 1 keeps its join a probe of an index.
const PAGE = `WITH heads AS (
    SELECT followed_id, (SELECT id FROM entries WHERE user_id = followed_id ORDER BY id DESC LIMIT 1) AS id
    FROM (SELECT other_id AS followed_id FROM follows WHERE user_id = $1 AND NOT muted UNION ALL SELECT $1) followed
    ORDER BY id DESC NULLS LAST LIMIT ${LIMIT}),
  page AS (
    SELECT entry.* FROM heads, LATERAL (SELECT * FROM entries WHERE user_id = followed_id
      AND id >= (SELECT CASE WHEN count(id) = ${LIMIT} THEN min(id) ELSE 0 END FROM heads) ORDER BY id DESC LIMIT ${LIMIT}) entry
    ORDER BY id DESC LIMIT ${LIMIT})
  SELECT page.id, post.replies, post.reposts, post.likes, ${['likes', 'reposts', 'bookmarks'].map(hasOwn).join(', ')},
    reposter.*, post.id, post.text, author.*, quoted.*
  FROM page
  CROSS JOIN LATERAL (SELECT * FROM posts WHERE id = page.post_id LIMIT 1) post
  CROSS JOIN LATERAL (SELECT id, handle, display_name FROM users WHERE id = post.author_id AND NOT suspended LIMIT 1) author
  LEFT JOIN LATERAL (SELECT id, handle, display_name FROM users WHERE page.id <> page.post_id AND id = page.user_id LIMIT 1) reposter ON true
  LEFT JOIN LATERAL (SELECT posts.id, text, its_author.* FROM posts,
    LATERAL (SELECT id, handle, display_name FROM users WHERE id = posts.author_id LIMIT 1) its_author
    WHERE posts.id = post.quote_id LIMIT 1) quoted ON true
  WHERE page.id = page.post_id OR (SELECT true FROM blocks WHERE user_id = $1 AND other_id = post.author_id) IS NULL
  ORDER BY page.id DESC`;

const pool = new pg.Pool({
  connectionString: process.env.DATABASE_URL,
  max: 6,
  options: '-c search_path=tuned -c plan_cache_mode=force_generic_plan -c enable_bitmapscan=off',
});

const userAt = (row: Row, at: number): object => ({
  id: row[at],
  handle: row[at + 1],
  displayName: row[at + 2],
});

function edgeOf(row: Row): { cursor: string; repostedBy: object | null; node: object } {
  const [cursor, replyCount, repostCount, likes, isLiked, isReposted, isBookmarked] = row;
  return {
    cursor,
    repostedBy: row[7] ? userAt(row, 7) : null,
    node: {
      id: row[10],
      text: row[11],
      createdAt: new Date(Number(row[10])).toISOString(),
      author: userAt(row, 12),
      replyCount,
      repostCount,
      reactionCounts: likes ? [{ kind: 'like', count: likes }] : [],
      myReactions: isLiked ? ['like'] : [],
      repostedByMe: isReposted ?? false,
      bookmarkedByMe: isBookmarked ?? false,
      quoted: row[15] ? { id: row[15], text: row[16], author: userAt(row, 17) } : null,
    },
  };
}

export async function readPage(readerId: string): Promise<object> {
  const { rows } = await pool.query<Row>({ name: 'page', text: PAGE, values: [readerId], rowMode: 'array' });
  const edges = rows.slice(0, FIRST).map(edgeOf);
  return { edges, pageInfo: { hasNextPage: rows.length > FIRST, endCursor: edges.at(-1)?.cursor } };
}
