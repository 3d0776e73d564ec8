import { CREATED_AT_HEADERS, headers, indexInBulk, isoTimeSql, ofOwnerSql } from '@fanline/platform';
import type { BulkSession, Tally, Transfer } from '@fanline/platform';
import {
  dropUnusedAccounts,
  EXPORTED_SPACES,
  NAMED_BEFORE,
  publicSpaceIdSql,
  resolveNames,
  SPACE_HEADERS,
} from '@fanline/users';
import { bindInBulk } from '../mentions/bind.ts';
import { SPACE } from '../policy/audience.ts';
import { createdAtSql, lockAccounts, noteEntries, numberPosts, publicIdSql } from '../posts/bulk.ts';
import { countPostsSql, IS_COUNTED_SQL } from '../posts/count.ts';
import { linksSql, REPLIES, THREADS } from '../replies/associations.ts';
import { indexTermsInBulk } from '../search/indexing.ts';
import { indexTagsInBulk } from '../tags/indexing.ts';
import { audienceNameSql } from './audience-names.ts';
import { compareWithStored, syncStoredPosts } from './bulk-change.ts';
import { notePostStatuses } from './bulk-moderated.ts';
import { noteGivenIds } from './bulk-orphans.ts';
import { checkPlaces, findPlaces, notePlacements, STAGED_PLACES } from './bulk-placing.ts';
import { fillThreadAudiences, linkPosts } from './bulk-threads.ts';
import { COLUMNS, FIELDS, initialSql, type Field } from './fields.ts';
import { STAGED_POST, stageBadPost, stagePost } from './stage.ts';

const GIVEN = '(SELECT staged.*, names.id AS author_id FROM staged JOIN names ON name = author) AS given';

/** Leaves the first row of each post in `staged`, and returns how many others only repeated it. */
async function dropRepeats(session: BulkSession): Promise<number> {
  const columns = [
    ...FIELDS.map(({ column }) => column),
    ...Object.keys(STAGED_PLACES),
    'reply_to',
    'quote',
    'deleted_at',
  ];
  const contentOf = (table: string): string => `ROW(${columns.map((column) => `${table}.${column}`).join()})`;
  let repeats = 0;
  for (const [column, name] of Object.entries({ client_id: 'client_id', given_id: 'fanline_id' })) {
    await session.derive(
      'later_lines',
      `SELECT line, first FROM staged JOIN (SELECT author, ${column}, min(line) AS first FROM staged WHERE ${column} IS NOT NULL
        GROUP BY 1, 2 HAVING count(*) > 1) AS repeated USING (author, ${column}) WHERE line > first`,
    );
    await session.reject(`SELECT later.line, 'line ' || first || ' has the same ${name} and other content'
      FROM staged later JOIN later_lines USING (line) JOIN staged earlier ON earlier.line = first
      WHERE ${contentOf('later')} IS DISTINCT FROM ${contentOf('earlier')}`);
    repeats += await session.run('DELETE FROM staged USING later_lines WHERE staged.line = later_lines.line');
  }
  return repeats;
}

/** A post that was imported from a row with no id takes the id that its row has now, and so is not stored twice. */
async function adoptPosts(session: BulkSession): Promise<void> {
  const count = await session.derive(
    'adopted',
    `SELECT DISTINCT ON (author_id, earlier.id) given.author_id, earlier.id, given.client_id FROM ${GIVEN}
      JOIN posts earlier ON earlier.author_id = given.author_id AND earlier.client_id = former_client_id
      LEFT JOIN posts holder ON holder.author_id = earlier.author_id AND holder.client_id = given.client_id
    WHERE holder.id IS NULL ORDER BY author_id, earlier.id, line`,
  );
  if (count > 0)
    await session.run(`UPDATE posts SET client_id = adopted.client_id FROM adopted
      WHERE posts.author_id = adopted.author_id AND posts.id = adopted.id`);
}

/** Fills the table `numbered` with each line's `author_id` and `new_id`, which is the stored id unless it `is_new`. */
async function identifyPosts(session: BulkSession): Promise<void> {
  await session.derive(
    'matched',
    `SELECT line, given.author_id, coalesce(same_id.id, same_key.id, given_id) AS id, micros, given.client_id,
      coalesce(same_id.id, same_key.id) IS NULL AS is_new, reply_to IS NOT NULL AS is_reply, given.deleted_at IS NOT NULL AS is_deleted
    FROM ${GIVEN} LEFT JOIN posts same_key ON (same_key.author_id, same_key.client_id) = (given.author_id, given.client_id)
      LEFT JOIN posts same_id ON (same_id.author_id, same_id.id) = (given.author_id, given_id)`,
  );
  await numberPosts(session, 'matched');
}

async function storeNewPosts(session: BulkSession): Promise<number> {
  const values = COLUMNS.map((it) => `coalesce(${it.column}, ${initialSql(it)}) AS ${it.column}`);
  const others = 'first_digest, edited_at, deleted_at';
  const count = await session.derive(
    'fresh',
    `SELECT line, numbered.author_id, new_id AS id, staged.client_id, ${others}, ${values.join()}, handles, NULL::bigint AS repost_id,
      coalesce(taken_out_of, '{}') AS taken_out_of
    FROM staged JOIN numbered USING (line) LEFT JOIN links USING (line) LEFT JOIN roots USING (line) LEFT JOIN places USING (line) WHERE numbered.is_new`,
  );
  await session.show('add', 'SELECT author_id, client_id, text FROM fresh');
  await bindInBulk(session, 'fresh');
  await fillThreadAudiences(session);
  const columns = `author_id, id, client_id, taken_out_of, ${others}, ${COLUMNS.flatMap(({ column }) => (column === 'mentions' ? [] : column)).join()}`;
  await session.run(`INSERT INTO posts (${columns}, mentions)
    SELECT ${columns}, bound.mentions || fresh.mentions FROM fresh LEFT JOIN bound USING (line) ORDER BY 1, 2`);
  await session.run(countPostsSql(`fresh WHERE ${IS_COUNTED_SQL}`, '+'));
  await noteEntries(session, `fresh WHERE ${IS_COUNTED_SQL} AND NOT is_expired`);
  await indexTagsInBulk(session, 'fresh');
  await indexTermsInBulk(session, 'fresh');
  await notePlacements(session);
  await notePostStatuses(session, 'fresh WHERE deleted_at IS NULL');
  for (const association of [REPLIES, THREADS]) await indexInBulk(association, session, linksSql('fresh'));
  return count;
}

async function loadPosts(session: BulkSession): Promise<Tally> {
  await noteGivenIds(session);
  for (const field of FIELDS) {
    const setting = `staged WHERE nullif(${field.column}, ${initialSql(field)}) IS NOT NULL`;
    if (field.gate && (await session.count(setting)) > 0) await field.gate(session);
  }
  const repeats = await dropRepeats(session);
  const created = await resolveNames(session, ['author']);
  await findPlaces(session);
  await lockAccounts(session, `${NAMED_BEFORE} AS authors`);
  if (session.hasColumn('client_id')) await adoptPosts(session);
  await identifyPosts(session);
  await linkPosts(session);
  await checkPlaces(session);
  await compareWithStored(session);
  const unused = await dropUnusedAccounts(session, ['author']);
  const changed = session.isSync ? await syncStoredPosts(session) : { tally: {}, rows: 0 };
  const imported = await storeNewPosts(session);
  await session.mapIds(
    'post',
    `SELECT staged.client_id, author, ${publicIdSql('author_id', 'new_id')} FROM staged JOIN numbered USING (line)`,
  );
  const unchanged = (await session.count('staged')) - imported - changed.rows;
  return {
    imported,
    ...changed.tally,
    'accounts created': created - unused,
    'repeats skipped': repeats + unchanged,
  };
}

function exportedSql({ column, type, storedAs }: Field): string {
  const value = `posts.${column}`;
  if (storedAs) return storedAs.exportSql(value);
  return type === 'time' ? isoTimeSql(value) : type === 'json' ? `${value}::json` : value;
}

/** The names of each placed post's spaces. One person's export has only their ids, since a space may be hidden from them by now. */
function placesSql(ownerId?: bigint): string {
  const names = `array_agg(${ownerId === undefined ? 'space_name' : publicSpaceIdSql('space_id')} ORDER BY at)`;
  return `(SELECT author_id AS placer_id, id AS placed_id, ${names} AS spaces, ${names} FILTER (WHERE space_id = ANY(taken_out_of)) AS taken_out_names,
      bool_or(is_space_deleted) AS has_deleted
    FROM posts CROSS JOIN unnest(space_ids) WITH ORDINALITY AS placed (space_id, at) JOIN ${EXPORTED_SPACES} USING (space_id)
    WHERE space_ids <> '{}' ${ofOwnerSql('author_id', ownerId)} GROUP BY 1, 2) AS places`;
}

const OWN_ID_HEADERS = headers('id commentid replyid');

export const postsTransfer: Transfer = {
  name: 'posts',
  columns: {
    author: headers('authorid user userid accountid subject'),
    created_at: [...CREATED_AT_HEADERS, 'postedat', 'publishedat'],
    ...Object.fromEntries(FIELDS.map((field) => [field.column, field.headers ? headers(field.headers) : []])),
    client_id: ['id'],
    spaces: [...SPACE_HEADERS, 'spaceids', 'spacekeys'],
    reply_to: headers('replytoid inreplyto inreplytoid parent parentid parentpostid parentcommentid'),
    thread_root: headers('threadrootid rootid'),
    quote: headers('quoteid quotedid quoteofid quotedpostid'),
    ...Object.fromEntries(
      headers(
        'reply_to_author thread_root_author quote_author thread_audience taken_out_of mentions edited_at deleted_at first_digest fanline_id',
      ).map((column) => [column, []]),
    ),
  },
  required: 3,
  // In a table of comments, which has an id of its own, `post_id` is the post that they are about.
  moreHeaders: (found): Record<string, string[]> =>
    found.some((name) => OWN_ID_HEADERS.includes(name))
      ? { client_id: OWN_ID_HEADERS, thread_root: ['postid'] }
      : { client_id: ['postid'] },
  // An app's table may well have columns of these names that mean something else.
  onlyIfAsked: {
    ...Object.fromEntries(
      FIELDS.flatMap(({ column, onlyIfAsked }) => (onlyIfAsked ? [[column, onlyIfAsked]] : [])),
    ),
    mentions: "it must hold Fanline's own ids",
  },
  isPair: false,
  staged: STAGED_POST,
  stage: stagePost,
  stageBad: stageBadPost,
  load: loadPosts,
  // Deleted posts are exported with no content, so that a retry of their createPost still cannot revive them.
  // A deleted space's own posts are left out until its sweep has deleted them.
  exportSql: (
    ownerId,
  ) => `SELECT subject AS author, ${publicIdSql('author_id', 'posts.id')} AS fanline_id, ${createdAtSql('posts.id')} AS created_at,
    ${FIELDS.map((field) => `${exportedSql(field)} AS ${field.column}`).join()},
    ${audienceNameSql('thread_audience')} AS thread_audience,
    spaces, taken_out_names AS taken_out_of,
    ${publicIdSql('reply_to_author_id', 'reply_to_id')} AS reply_to, ${publicIdSql('root_author_id', 'root_id')} AS thread_root,
    ${publicIdSql('quote_author_id', 'quote_id')} AS quote, CASE WHEN deleted_at IS NULL THEN mentions END AS mentions, client_id, first_digest,
    ${isoTimeSql('edited_at')} AS edited_at, ${isoTimeSql('deleted_at')} AS deleted_at
  FROM posts JOIN users ON users.id = author_id LEFT JOIN ${placesSql(ownerId)} ON placer_id = author_id AND placed_id = posts.id
  WHERE NOT deleted AND repost_id IS NULL AND (audience = ${SPACE} AND has_deleted AND deleted_at IS NULL) IS NOT TRUE ${ofOwnerSql('author_id', ownerId)}
    ORDER BY author_id, posts.id`,
};
