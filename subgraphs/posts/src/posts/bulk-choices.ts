// A choice is a private row of an account about a post, with nothing but a time. It outlives its post.
import { CREATED_AT_HEADERS, isoTimeSql, ofOwnerSql, storeBounded } from '@fanline/platform';
import type { BulkSession, Tally, Transfer } from '@fanline/platform';
import { isNotDeletedSql, resolveNames } from '@fanline/users';
import { ACT_COLUMNS, stageAct, STAGED_ACT } from './bulk-acts.ts';
import { lockAccounts, publicIdSql, timeOfMsSql } from './bulk.ts';
import { findNamedPosts, joinNamedSql, rejectUnknownPosts } from './references.ts';

const KEY = 'user_id, post_id, author_id';
const POST_ID = publicIdSql('author_id', 'post_id');

interface Choices {
  /** It names the kind of file too. */
  table: string;
  /** The time's header in an export. Reactions and reposts have the same other columns, and as one of those the rows would be public. */
  timeColumn: string;
  otherTimeHeaders?: string[];
  gate(session: BulkSession): Promise<unknown>;
  bound?: { most: number; fault: string };
  /** Set if a row is stored under the root of the post that it names. */
  isOfRoot?: true;
  /** Runs once the tables `changes` and `gone` have been applied. */
  afterwards?(session: BulkSession): Promise<unknown>;
}

async function load(choices: Choices, session: BulkSession): Promise<Tally> {
  const { table, bound, isOfRoot } = choices;
  if ((await session.count('staged')) > 0) await choices.gate(session);
  await findNamedPosts(session, ['post']);
  await rejectUnknownPosts(session, 'post');
  const created = await resolveNames(session, ['user_name']);
  const [postId, authorId] = isOfRoot
    ? ['coalesce(root_id, post_post.id)', 'coalesce(root_author_id, author_id)']
    : ['post_post.id', 'author_id'];
  await session.derive(
    'given',
    `SELECT DISTINCT ON (${KEY}) * FROM (
      SELECT line, names.id AS user_id, ${postId} AS post_id, ${authorId} AS author_id, ${timeOfMsSql('micros / 1000')} AS at
      FROM staged JOIN names ON names.name = user_name ${joinNamedSql('post')}) AS choices ORDER BY ${KEY}, line`,
  );
  const shown = `user_id, ${POST_ID}`;
  const stored = `SELECT ${KEY} FROM ${table} WHERE ${isNotDeletedSql('user_id')}`;
  await session.findGone({ stored, given: 'given', key: KEY, shown });
  await lockAccounts(session, '(SELECT id FROM names UNION SELECT user_id FROM gone) AS owners');
  await session.run(`DELETE FROM ${table} stored USING gone
    WHERE stored.user_id = gone.user_id AND stored.post_id = gone.post_id AND stored.author_id = gone.author_id`);
  await session.derive('kept', `SELECT * FROM ${table} WHERE user_id IN (SELECT id FROM names)`);
  const tally = await storeBounded(session, { table, key: KEY, shown, ...bound });
  await choices.afterwards?.(session);
  return { ...tally, 'accounts created': created };
}

export function defineChoicesTransfer(choices: Choices): Transfer {
  const { table, timeColumn, otherTimeHeaders = [] } = choices;
  const sign = timeColumn.replaceAll('_', '');
  return {
    name: table,
    columns: { ...ACT_COLUMNS, created_at: [...CREATED_AT_HEADERS, ...otherTimeHeaders, sign] },
    required: 2,
    signs: { headers: [sign], file: `${table}.csv` },
    isPair: false,
    staged: STAGED_ACT,
    stage: stageAct,
    load: (session) => load(choices, session),
    exportSql: (
      ownerId,
    ) => `SELECT subject AS "user", ${POST_ID} AS post, ${isoTimeSql(`${table}.created_at`)} AS ${timeColumn}
      FROM ${table} JOIN users ON users.id = user_id WHERE NOT deleted ${ofOwnerSql('user_id', ownerId)} ORDER BY ${KEY}`,
  };
}
