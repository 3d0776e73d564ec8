// A row of a file names a post by the app's own id, which is the post's `client_id`, or by its id in the API. Only one
// author's client ids are sure to differ, so a further column may give the author.
import { API_ID_DIGITS, type BulkSession, type ImportRow } from '@fanline/platform';
import { NAME_TYPE } from '@fanline/users';

/** The two staged columns of a reference. The author is empty if the file does not give one. */
export const stagedReference = <Column extends string>(
  column: Column,
): Record<Column | `${Column}_author`, string> =>
  ({ [column]: NAME_TYPE, [`${column}_author`]: NAME_TYPE }) as Record<Column | `${Column}_author`, string>;

export type Reference = [name: string | null, author: string];

export const referenceIn = (row: ImportRow, column: string): Reference => [
  row.key(column) ?? null,
  row.text(`${column}_author`) === undefined ? '' : row.name(`${column}_author`),
];

/** Joins `staged` to what its reference in `column` names, under the alias `${column}_post`. */
export const joinNamedSql = (column: string): string =>
  `JOIN named_posts ${column}_post ON (${column}_post.name, ${column}_post.author_name) = (${column}, ${column}_author)`;

const IS_API_ID = `name ~ '^p${API_ID_DIGITS}_${API_ID_DIGITS}$'`;

/** What the table `named_posts` tells of a post. A reply that is not stored yet has no root. */
const FACTS = 'author_id, id, client_id, kind, is_reply, root_author_id, root_id, is_gone';

const STORED = `(SELECT author_id, posts.id, client_id, kind, reply_to_id IS NOT NULL AS is_reply,
    coalesce(root_author_id, author_id) AS root_author_id, coalesce(root_id, posts.id) AS root_id,
    deleted_at IS NOT NULL OR deleted AS is_gone
  FROM posts JOIN users ON users.id = author_id WHERE repost_id IS NULL)`;

/**
 * Fills the table `named_posts` with a row for each different reference in these columns: its `name` and `author_name`,
 * how many posts it `matches`, and FACTS if that is one. `newPosts` is a FROM clause with FACTS for the file's own posts.
 */
export async function findNamedPosts(
  session: BulkSession,
  columns: string[],
  newPosts?: string,
): Promise<void> {
  const references = columns.map(
    (column) =>
      `SELECT DISTINCT ${column} AS name, ${column}_author AS author_name FROM staged WHERE ${column} IS NOT NULL`,
  );
  await session.derive(
    'wanted',
    `SELECT name, author_name, 's:' || author_name AS key,
      CASE WHEN ${IS_API_ID} THEN split_part(name, '_', 2)::bigint END AS api_author_id,
      CASE WHEN ${IS_API_ID} THEN split_part(substr(name, 2), '_', 1)::bigint END AS api_id
    FROM (${references.join(' UNION ')}) AS given`,
  );
  const SOUGHT = 'name, author_name, name COLLATE "default" AS client_id';
  // Each way of naming a post has its own join, and only the last one must look at all posts.
  const ways: [sought: string, key: string][] = [
    [
      'name, author_name, api_author_id AS author_id, api_id AS id FROM wanted WHERE api_id IS NOT NULL',
      'author_id, id',
    ],
    [
      `${SOUGHT}, user_id AS author_id FROM wanted JOIN user_keys USING (key) WHERE api_id IS NULL`,
      'author_id, client_id',
    ],
    [`${SOUGHT} FROM wanted WHERE api_id IS NULL AND author_name = ''`, 'client_id'],
  ];
  await session.derive(
    'candidates',
    `SELECT name, author_name, ${FACTS} FROM wanted, ${STORED} AS posts WHERE false`,
  );
  for (const [sought, key] of ways) {
    if ((await session.derive('sought', `SELECT ${sought}`)) === 0) continue;
    for (const posts of newPosts ? [STORED, newPosts] : [STORED])
      await session.run(
        `INSERT INTO candidates SELECT name, author_name, ${FACTS} FROM sought JOIN ${posts} AS posts USING (${key})`,
      );
  }
  // An export may name a post that has been erased with its account.
  const orGiven = (column: string): string =>
    session.isExport ? `coalesce(${column}, api_${column}) AS ${column}` : column;
  await session.derive(
    'named_posts',
    `SELECT name, author_name, coalesce(matches, 0) AS matches, ${FACTS.replace('author_id, id', `${orGiven('author_id')}, ${orGiven('id')}`)}
    FROM wanted LEFT JOIN (SELECT name, author_name, count(*) AS matches FROM candidates GROUP BY 1, 2) AS counts USING (name, author_name)
      LEFT JOIN (SELECT name AS found, author_name AS found_author, ${FACTS} FROM candidates) AS post
        ON (found, found_author) = (name, author_name) AND matches = 1`,
  );
}

/** Rejects the rows that meet `where` and whose reference in `column` names no post, or several. */
export const rejectUnknownPosts = (session: BulkSession, column: string, where = 'true'): Promise<number> =>
  session.reject(`SELECT line, '${column} ' || left(to_json(name)::text, 70) || CASE WHEN matches = 0 THEN ' names no post'
      ELSE ' is the id of ' || matches || ' posts; give each its own id, or add the column ${column}_author' END
    FROM staged ${joinNamedSql(column)} WHERE ${column}_post.id IS NULL AND ${where}`);
