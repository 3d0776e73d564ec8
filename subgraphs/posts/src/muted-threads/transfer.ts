import { CREATED_AT_HEADERS, isoTimeSql, ofOwnerSql, storeBounded } from '@fanline/platform';
import type { BulkSession, Tally, Transfer } from '@fanline/platform';
import { countRouteChanges, isNotDeletedSql, resolveNames } from '@fanline/users';
import { ACT_COLUMNS, stageAct, STAGED_ACT } from '../posts/bulk-acts.ts';
import { lockAccounts, publicIdSql, timeOfMsSql } from '../posts/bulk.ts';
import { findNamedPosts, joinNamedSql, rejectUnknownPosts } from '../posts/references.ts';
import { threadsGate } from './mutes.ts';

const KEY = 'user_id, post_id, author_id';
const POST_ID = publicIdSql('author_id', 'post_id');

async function load(session: BulkSession): Promise<Tally> {
  if ((await session.count('staged')) > 0) await threadsGate(session);
  await findNamedPosts(session, ['post']);
  await rejectUnknownPosts(session, 'post');
  const created = await resolveNames(session, ['user_name']);
  // A deleted root can have replies, so its mute is kept.
  await session.derive(
    'given',
    `SELECT DISTINCT ON (${KEY}) * FROM (
      SELECT line, names.id AS user_id, coalesce(root_id, post_post.id) AS post_id, coalesce(root_author_id, author_id) AS author_id,
        ${timeOfMsSql('micros / 1000')} AS at
      FROM staged JOIN names ON names.name = user_name ${joinNamedSql('post')}) AS mutes ORDER BY ${KEY}, line`,
  );
  const shown = `user_id, ${POST_ID}`;
  const stored = `SELECT ${KEY} FROM muted_threads WHERE ${isNotDeletedSql('user_id')}`;
  await session.findGone({ stored, given: 'given', key: KEY, shown });
  await lockAccounts(session, '(SELECT id FROM names UNION SELECT user_id FROM gone) AS owners');
  await session.run(`DELETE FROM muted_threads stored USING gone
    WHERE stored.user_id = gone.user_id AND stored.post_id = gone.post_id AND stored.author_id = gone.author_id`);
  await session.derive('kept', 'SELECT * FROM muted_threads WHERE user_id IN (SELECT id FROM names)');
  const tally = await storeBounded(session, { table: 'muted_threads', key: KEY, shown });
  await countRouteChanges(
    session,
    '(SELECT user_id FROM changes UNION ALL SELECT user_id FROM gone) AS changed',
  );
  return { ...tally, 'accounts created': created };
}

export const mutedThreadsTransfer: Transfer = {
  name: 'muted_threads',
  columns: { ...ACT_COLUMNS, created_at: [...CREATED_AT_HEADERS, 'mutedat', 'threadmutedat'] },
  required: 2,
  // A file of reactions or reposts has the same columns, and as one of those the mutes would be public.
  signs: { headers: ['threadmutedat'], file: 'muted_threads.csv' },
  isPair: false,
  staged: STAGED_ACT,
  stage: stageAct,
  load,
  exportSql: (
    ownerId,
  ) => `SELECT subject AS "user", ${POST_ID} AS post, ${isoTimeSql('muted_threads.created_at')} AS thread_muted_at
    FROM muted_threads JOIN users ON users.id = user_id WHERE NOT deleted ${ofOwnerSql('user_id', ownerId)} ORDER BY ${KEY}`,
};
