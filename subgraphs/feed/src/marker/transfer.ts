import { headers, ofOwnerSql, RowFault } from '@fanline/platform';
import type { BulkSession, Tally, Transfer } from '@fanline/platform';
import { lockAccounts, parsePostId } from '@fanline/posts';
import { isNotDeletedSql, NAME_TYPE, resolveNames } from '@fanline/users';
import { isInFuture, markerGate } from './marker.ts';

const ENTRY_ID = `'p' || post_id::text || '_' || author_id::text`;

/** A file may be older than the stored markers, so only `--sync` moves one back. */
async function load(session: BulkSession): Promise<Tally> {
  if ((await session.count('staged')) > 0) await markerGate(session);
  const created = await resolveNames(session, ['user_name']);
  await session.derive(
    'given',
    `SELECT DISTINCT ON (names.id) names.id AS user_id, post_id, author_id FROM staged JOIN names ON name = user_name
    ORDER BY names.id, post_id DESC, author_id DESC`,
  );
  const stored = `SELECT user_id FROM feed_markers WHERE ${isNotDeletedSql('user_id')}`;
  await session.findGone({ stored, given: 'given', key: 'user_id' });
  await lockAccounts(session, '(SELECT id FROM names UNION SELECT user_id FROM gone) AS owners');
  await session.derive('kept', 'SELECT * FROM feed_markers WHERE user_id IN (SELECT id FROM names)');
  const changed = await session.derive(
    'changes',
    `SELECT given.*, kept.user_id IS NULL AS is_new FROM given LEFT JOIN kept USING (user_id) WHERE kept.user_id IS NULL
      OR (given.post_id, given.author_id) ${session.isSync ? '<>' : '>'} (kept.post_id, kept.author_id)`,
  );
  await session.show('add', `SELECT user_id, ${ENTRY_ID} FROM changes WHERE is_new`);
  await session.show('update', `SELECT user_id, ${ENTRY_ID} FROM changes WHERE NOT is_new`);
  await session.derive('old', 'SELECT user_id FROM gone UNION ALL SELECT user_id FROM changes');
  await session.run('DELETE FROM feed_markers stored USING old WHERE stored.user_id = old.user_id');
  await session.run(
    'INSERT INTO feed_markers (user_id, post_id, author_id) SELECT user_id, post_id, author_id FROM changes',
  );
  const updated = await session.count('changes WHERE NOT is_new');
  return {
    imported: changed - updated,
    updated,
    'accounts created': created,
    'repeats skipped': (await session.count('staged')) - changed,
  };
}

export const markersTransfer: Transfer = {
  name: 'feed_markers',
  columns: { user: headers('userid accountid subject'), read_up_to: [] },
  required: 2,
  isPair: false,
  staged: { user_name: NAME_TYPE, post_id: 'bigint', author_id: 'bigint' },
  stage(row) {
    const key = parsePostId(row.text('read_up_to') ?? '');
    if (!key || isInFuture(key))
      throw new RowFault("read_up_to must be a post's id in the API, such as p123_456");
    return [row.name('user'), key.id, key.authorId];
  },
  load,
  exportSql: (ownerId) => `SELECT subject AS "user", ${ENTRY_ID} AS read_up_to
    FROM feed_markers JOIN users ON users.id = user_id WHERE NOT deleted ${ofOwnerSql('user_id', ownerId)} ORDER BY user_id`,
};
