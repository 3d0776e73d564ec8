// What `write.ts` does for one mark, an import does here for a whole file of reactions or reposts.
import {
  CREATED_AT_HEADERS,
  headers,
  indexInBulk,
  isoTimeSql,
  ofOwnerSql,
  rejectUntilFinished,
  RowFault,
} from '@fanline/platform';
import type { BulkSession, ImportRow, StagedValue, StageOptions, Tally, Transfer } from '@fanline/platform';
import { NAME_TYPE, resolveNames } from '@fanline/users';
import { lockAuthors, postIn, publicIdSql } from '../posts/bulk.ts';
import { MARKED, MARKS } from './association.ts';

export const MARK_COLUMNS = {
  user: headers('userid accountid subject'),
  post: ['postid'],
  created_at: CREATED_AT_HEADERS,
};

export const STAGED_MARK = {
  user_name: NAME_TYPE,
  author_id: 'bigint',
  post_id: 'bigint',
  micros: 'bigint',
  may_be_gone: 'boolean',
  kind: NAME_TYPE,
};

export function stageMark(row: ImportRow, { isExport }: StageOptions, kind: string): StagedValue[] {
  const [user, post] = [row.name('user'), postIn(row, 'post')];
  if (!post) throw new RowFault('post is missing');
  // An export can hold the marks of a deleted post that were still to be swept.
  return [
    user,
    post.authorId,
    post.id,
    Math.round((row.pastMs('created_at') ?? Date.now()) * 1000),
    isExport,
    kind,
  ];
}

/**
 * Fills the table `new_marks` with the staged rows that are not stored yet, each with `user_id`, `version` and the
 * `post_kind`. `what` names one of them, and `isMarkable` is a condition on its post.
 */
export async function findNewMarks(session: BulkSession, what: string, isMarkable = 'true'): Promise<Tally> {
  await rejectUntilFinished(session, what);
  await session.derive(
    'found_posts',
    `SELECT line, posts.kind AS post_kind FROM staged JOIN (SELECT posts.* FROM posts JOIN users ON users.id = author_id WHERE NOT deleted) AS posts
      ON posts.author_id = staged.author_id AND posts.id = post_id WHERE deleted_at IS NULL AND repost_id IS NULL AND ${isMarkable}`,
  );
  await session.reject(`SELECT line, 'there is no post ' || ${publicIdSql('author_id', 'post_id')} || ' that can have ${what.toLowerCase()}'
    FROM staged LEFT JOIN found_posts USING (line) WHERE post_kind IS NULL AND NOT may_be_gone`);
  const gone = await session.run(
    'DELETE FROM staged WHERE NOT EXISTS (SELECT FROM found_posts WHERE line = staged.line)',
  );
  const created = await resolveNames(session, ['user_name']);
  await lockAuthors(session, 'names');
  await session.derive(
    'given_marks',
    `SELECT DISTINCT ON (names.id, author_id, post_id, kind) staged.*, names.id AS user_id, post_kind
    FROM staged JOIN names ON name = user_name JOIN found_posts USING (line) ORDER BY names.id, author_id, post_id, kind, line`,
  );
  const imported = await session.derive(
    'new_marks',
    `SELECT given.*, coalesce(stored.version, 0) + 1 AS version FROM given_marks given
      LEFT JOIN marks stored USING (user_id, author_id, post_id, kind) WHERE stored.state IS DISTINCT FROM ${MARKED}`,
  );
  const repeats = (await session.count('staged')) - imported;
  return {
    imported,
    'accounts created': created,
    'of deleted posts skipped': gone,
    'repeats skipped': repeats,
  };
}

/** Stores the marks of a FROM clause over `new_marks`, with SQL for their times and for the ids of their entries. */
export async function storeMarks(
  session: BulkSession,
  from: string,
  { since, entryId }: { since: string; entryId: string },
): Promise<void> {
  const key = 'user_id, author_id, post_id, kind';
  await session.derive(
    'changes',
    `SELECT ${key}, ${MARKED} AS state, ${since} AS since, version, ${entryId} AS entry_id FROM ${from}`,
  );
  await session.run(`INSERT INTO marks (${key}, state, since, version, entry_id) SELECT * FROM changes ORDER BY ${key}
    ON CONFLICT (${key}) DO UPDATE SET state = excluded.state, since = excluded.since, version = excluded.version, entry_id = excluded.entry_id`);
  await indexInBulk(MARKS, session, 'changes');
}

export const exportMarksSql =
  (column: string, where: string): Transfer['exportSql'] =>
  (ownerId) =>
    `SELECT subject AS "user", ${publicIdSql('author_id', 'post_id')} AS post, ${isoTimeSql('since')} AS created_at, ${column}
  FROM marks JOIN users ON users.id = user_id WHERE NOT deleted AND state = ${MARKED} AND ${where} ${ofOwnerSql('user_id', ownerId)}
    ORDER BY user_id, author_id, post_id, kind`;
