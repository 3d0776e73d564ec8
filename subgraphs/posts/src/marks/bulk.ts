// What `write.ts` does for one mark, an import does here for a whole file of reactions, votes or reposts.
import { emitSql, indexInBulk, isoTimeSql, NONE, ofOwnerSql } from '@fanline/platform';
import type { BulkSession, ImportRow, StagedValue, Tally, Transfer } from '@fanline/platform';
import { isNotDeletedSql, NAME_TYPE, resolveNames } from '@fanline/users';
import { stageAct, STAGED_ACT } from '../posts/bulk-acts.ts';
import { lockAccounts, publicIdSql, timeOfMsSql } from '../posts/bulk.ts';
import { joinNamedSql } from '../posts/references.ts';
import { MARKED, MARKS, REPOST } from './association.ts';
import { reactionsImported } from './events.ts';

const KEY = 'user_id, author_id, post_id, kind';

export const STAGED_MARK = { ...STAGED_ACT, kind: NAME_TYPE };

export const stageMark = (row: ImportRow, kind: string): StagedValue[] => [...stageAct(row), kind];

/** The table of the posts whose marks an import changes, so that they can be scored. It lasts for all of the import's files. */
export const CREATE_IMPORTED_MARKS =
  'CREATE TEMPORARY TABLE imported_marks (author_id bigint, post_id bigint)';

/** Writes marks with their index. `rows` is a query for KEY, `state`, `since`, `version` and `entry_id`. */
async function writeMarks(session: BulkSession, rows: string): Promise<void> {
  const columns = `${KEY}, state, since, version, entry_id`;
  const insert = `INSERT INTO marks (${columns}) SELECT ${columns} FROM (${rows}) AS changes`;
  // A first version has no row yet, and a plain insert takes half the time of an upsert.
  await session.run(`${insert} WHERE version = 1`);
  await session.run(`${insert} WHERE version > 1 ON CONFLICT (${KEY})
    DO UPDATE SET state = excluded.state, since = excluded.since, version = excluded.version, entry_id = excluded.entry_id`);
  await indexInBulk(MARKS, session, `(${rows})`);
  const mixed = `(SELECT DISTINCT user_id, author_id, post_id FROM (${rows}) AS changes JOIN marks USING (user_id, author_id, post_id)
    WHERE changes.kind <> marks.kind AND '${REPOST}' NOT IN (changes.kind, marks.kind)) AS mixed`;
  if (session.config.REACTION_KINDS.length > 1)
    await session.run(
      emitSql(reactionsImported, mixed, { other: `author_id::text || ':' || post_id::text` }),
    );
  await session.run(
    `INSERT INTO imported_marks SELECT DISTINCT author_id, post_id FROM (${rows}) AS changes`,
  );
}

/** Deletes the rows among the posts that stand for reposts. The table has their `user_id` and `old_entry_id`. */
const deleteEntries = (session: BulkSession, table: string): Promise<number> =>
  session.run(`DELETE FROM posts USING (SELECT user_id, old_entry_id FROM ${table} WHERE old_entry_id IS NOT NULL) AS entries
    WHERE author_id = user_id AND id = old_entry_id`);

async function endMarks(session: BulkSession, table: string): Promise<void> {
  await session.derive(
    'ending',
    `SELECT ${KEY}, version + 1 AS version, entry_id AS old_entry_id FROM ${table} JOIN marks USING (${KEY}) WHERE state = ${MARKED}`,
  );
  await deleteEntries(session, 'ending');
  await writeMarks(
    session,
    `SELECT *, ${NONE} AS state, NULL::timestamptz AS since, NULL::bigint AS entry_id FROM ending`,
  );
}

/** Where the file and a stored mark exclude each other, `--sync` ends the mark, and otherwise the row gives way. Returns how many did. */
async function settleRivals(session: BulkSession, isExclusive: string): Promise<number> {
  const count = await session.derive(
    'rivals',
    `SELECT line, user_id, author_id, post_id, stored.kind FROM (SELECT * FROM given_marks WHERE ${isExclusive}) AS given
      JOIN (SELECT ${KEY} FROM marks WHERE state = ${MARKED} AND ${isExclusive}) AS stored USING (user_id, author_id, post_id)
    WHERE stored.kind <> given.kind`,
  );
  if (count === 0) return 0;
  if (!session.isSync)
    return session.run(
      'DELETE FROM given_marks USING rivals WHERE given_marks.line = rivals.line AND given_marks.user_id = rivals.user_id',
    );
  await endMarks(session, 'rivals');
  return 0;
}

/**
 * After `findPostsOfActs`: fills the table `new_marks` with the rows to store, in the order of KEY, and with their `line`,
 * `micros` and `version`. Under `--sync` it ends the stored marks that meet `isOfFile` and that the file lacks. Of the
 * kinds that meet `isExclusive`, an account holds one on a post, and the file must give it no more.
 */
export async function findNewMarks(
  session: BulkSession,
  isOfFile: string,
  isExclusive?: string,
): Promise<Tally> {
  const created = await resolveNames(session, ['user_name']);
  await session.derive(
    'given_marks',
    `SELECT DISTINCT ON (${KEY}) line, names.id AS user_id, author_id, post_post.id AS post_id, staged.kind AS kind, micros
    FROM staged JOIN names ON names.name = user_name ${joinNamedSql('post')} ORDER BY ${KEY}, line`,
  );
  const shown = `user_id, ${publicIdSql('author_id', 'post_id')}, kind`;
  const gone = await session.findGone({
    stored: `SELECT ${KEY} FROM marks WHERE state = ${MARKED} AND ${isOfFile} AND ${isNotDeletedSql('user_id')} AND ${isNotDeletedSql('author_id')}`,
    given: 'given_marks',
    key: KEY,
    shown,
  });
  await lockAccounts(session, '(SELECT id FROM names UNION SELECT user_id FROM gone) AS owners');
  if (gone > 0) await endMarks(session, 'gone');
  const replaced = isExclusive ? await settleRivals(session, isExclusive) : 0;

  // Without --sync the file may be old, so a mark that has been taken back stays so.
  const ended = session.isSync
    ? 0
    : replaced + (await session.count(`given_marks JOIN marks USING (${KEY}) WHERE state = ${NONE}`));
  const changed = await session.derive(
    'new_marks',
    `SELECT line, ${KEY}, coalesce(micros, ${Date.now() * 1000}) AS micros, coalesce(stored.version, 0) + 1 AS version,
      stored.state = ${MARKED} AS was_marked, stored.entry_id AS old_entry_id
    FROM given_marks LEFT JOIN marks stored USING (${KEY})
    WHERE stored.state IS NULL OR (${session.isSync} AND (stored.state = ${NONE} OR since <> ${timeOfMsSql('micros / 1000')})) ORDER BY ${KEY}`,
  );
  const updated = session.isSync ? await session.count('new_marks WHERE was_marked') : 0;
  if (updated > 0) await deleteEntries(session, 'new_marks');
  await session.show('add', `SELECT ${shown} FROM new_marks WHERE was_marked IS NOT TRUE`);
  await session.show('update', `SELECT ${shown} FROM new_marks WHERE was_marked`);
  const repeats = (await session.count('staged')) - changed - ended;
  return {
    imported: changed - updated,
    updated,
    'accounts created': created,
    'ended here and not brought back': ended,
    'repeats skipped': repeats,
  };
}

/** Stores the marks of a FROM clause over `new_marks`, with SQL for their times and for the ids of their entries. */
export const storeMarks = (
  session: BulkSession,
  from: string,
  { since, entryId }: { since: string; entryId: string },
): Promise<void> =>
  writeMarks(
    session,
    `SELECT ${KEY}, ${MARKED} AS state, ${since} AS since, version, ${entryId} AS entry_id FROM ${from}`,
  );

export const exportMarksSql =
  (column: string, where: string): Transfer['exportSql'] =>
  (ownerId) =>
    `SELECT subject AS "user", ${publicIdSql('author_id', 'post_id')} AS post, ${isoTimeSql('since')} AS created_at, ${column}
  FROM marks JOIN users ON users.id = user_id WHERE NOT deleted AND state = ${MARKED} AND ${where} ${ofOwnerSql('user_id', ownerId)}
    ORDER BY user_id, author_id, post_id, kind`;
