// Ties the rows of a posts file to the posts that they answer and quote, which may be stored or anywhere in the file.
import type { BulkSession } from '@fanline/platform';
import { REACH_SQL } from '../policy/prefilters.ts';
import { publicIdSql } from '../posts/bulk.ts';
import { findNamedPosts, joinNamedSql, rejectUnknownPosts } from '../posts/references.ts';
import { detachOrphans } from './bulk-orphans.ts';

const REFERENCES = ['reply_to', 'thread_root', 'quote'];

const NEW_POSTS = `(SELECT author_id, new_id AS id, client_id, NULL::text AS kind, is_reply, false AS is_gone,
    CASE WHEN NOT is_reply THEN author_id END AS root_author_id, CASE WHEN NOT is_reply THEN new_id END AS root_id
  FROM numbered WHERE is_new)`;

/**
 * Fills the table `roots` for the new replies. A reply is shown to those who see its root, so the root is always that of
 * its parent. Only an export may give it instead, for a parent that was erased with its account.
 */
async function findRoots(session: BulkSession): Promise<void> {
  // Each level of a thread is one turn of the query, so a turn must cost no more than its own rows.
  await session.run('CREATE INDEX ON links (reply_to_author_id, reply_to_id)');
  await session.derive(
    'roots',
    `WITH RECURSIVE rooted AS (
      SELECT line, author_id, id, known_root_author_id AS root_author_id, known_root_id AS root_id
        FROM links WHERE is_new AND known_root_id IS NOT NULL
      UNION ALL SELECT reply.*, root_author_id, root_id FROM rooted, LATERAL (SELECT line, author_id, id FROM links
        WHERE (reply_to_author_id, reply_to_id) = (rooted.author_id, rooted.id) AND is_new OFFSET 0) AS reply
    ) SELECT line, root_author_id, root_id FROM rooted`,
  );
}

/** Rejects the new rows that depend, however indirectly, on a new row that has been rejected. */
export async function rejectDependants(session: BulkSession): Promise<void> {
  await session.derive(
    'needs',
    `SELECT links.line, needed.line AS needed FROM links,
      LATERAL (VALUES (reply_to_author_id, reply_to_id), (quote_author_id, quote_id)) AS tie (author_id, id)
      JOIN numbered needed ON (needed.author_id, new_id) = (tie.author_id, tie.id) WHERE needed.is_new`,
  );
  await session.run('CREATE INDEX ON needs (needed)');
  await session.reject(`WITH RECURSIVE lost AS (
      SELECT line FROM numbered WHERE is_new AND NOT EXISTS (SELECT FROM staged WHERE line = numbered.line)
      UNION SELECT next.line FROM lost, LATERAL (SELECT line FROM needs WHERE needed = lost.line OFFSET 0) AS next
    ) SELECT line, 'answers or quotes a post whose own row is bad' FROM lost`);
}

/** Fills the tables `links`, with the keys of each line's parent and quoted post, and `roots`. */
export async function linkPosts(session: BulkSession): Promise<void> {
  await findNamedPosts(session, REFERENCES, NEW_POSTS);
  if (await detachOrphans(session)) await findNamedPosts(session, REFERENCES, NEW_POSTS);
  const knownRoot = (column: string): string =>
    `CASE WHEN reply_to_post.matches = 1 THEN reply_to_post.root_${column} WHEN ${session.isExport} THEN thread_root_post.${column} END`;
  await session.derive(
    'links',
    `SELECT line, is_new, numbered.author_id, new_id AS id,
      reply_to_post.author_id AS reply_to_author_id, reply_to_post.id AS reply_to_id,
      quote_post.author_id AS quote_author_id, quote_post.id AS quote_id,
      thread_root_post.author_id AS given_root_author_id, thread_root_post.id AS given_root_id,
      ${knownRoot('author_id')} AS known_root_author_id, ${knownRoot('id')} AS known_root_id
    FROM staged JOIN numbered USING (line) ${REFERENCES.map((column) => `LEFT ${joinNamedSql(column)}`).join(' ')}
    WHERE reply_to IS NOT NULL OR quote IS NOT NULL`,
  );
  await findRoots(session);

  // A stored post keeps its ties, even to a post that has since been erased.
  const isNew = 'line IN (SELECT line FROM links WHERE is_new)';
  let rejected = 0;
  for (const column of REFERENCES) rejected += await rejectUnknownPosts(session, column, isNew);
  rejected += await session.reject(`SELECT line,
      'thread_root must be ' || ${publicIdSql('root_author_id', 'root_id')} || ', which began the thread of reply_to'
    FROM links JOIN roots USING (line) WHERE (given_root_author_id, given_root_id) <> (root_author_id, root_id)`);
  if (rejected > 0) await rejectDependants(session);
  const inCircles =
    await session.reject(`SELECT line, 'reply_to leads in a circle, and to no post that began a thread'
    FROM links LEFT JOIN roots USING (line) WHERE is_new AND reply_to_id IS NOT NULL AND root_id IS NULL`);
  if (inCircles > 0) await rejectDependants(session);
}

/** Gives the replies in the table `fresh` their thread's present audience, unless the file says what that was when they were written. */
export async function fillThreadAudiences(session: BulkSession): Promise<void> {
  const lacking = 'fresh WHERE root_id IS NOT NULL AND thread_audience IS NULL';
  if (
    (await session.derive(
      'threads',
      `SELECT DISTINCT root_author_id AS author_id, root_id AS id FROM ${lacking}`,
    )) === 0
  )
    return;
  const audiencesIn = (table: string): string =>
    `SELECT author_id, id, audience FROM threads JOIN ${table} USING (author_id, id)`;
  await session.derive('root_audiences', audiencesIn('posts'));
  await session.run(`INSERT INTO root_audiences ${audiencesIn('fresh')}`);
  await session.derive(
    'reaches',
    `SELECT author_id, root_audiences.id, ${REACH_SQL} AS reach FROM root_audiences JOIN users ON users.id = author_id`,
  );
  await session.run(`UPDATE fresh SET thread_audience = reach FROM reaches
    WHERE thread_audience IS NULL AND (root_author_id, root_id) = (reaches.author_id, reaches.id)`);
}
