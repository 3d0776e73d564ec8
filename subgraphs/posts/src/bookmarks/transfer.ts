import {
  CREATED_AT_HEADERS,
  isoTimeSql,
  ofOwnerSql,
  type BulkSession,
  type Transfer,
} from '@fanline/platform';
import { isNotDeletedSql, resolveNames } from '@fanline/users';
import { ACT_COLUMNS, findPostsOfActs, stageAct, STAGED_ACT } from '../posts/bulk-acts.ts';
import { lockAccounts, publicIdSql, timeOfMsSql } from '../posts/bulk.ts';
import { joinNamedSql } from '../posts/references.ts';
import { MOST_BOOKMARKS } from './limit.ts';

const KEY = 'user_id, author_id, post_id';
const POST_ID = publicIdSql('author_id', 'post_id');
const SHOWN = `user_id, ${POST_ID}`;

/** Fills the table `dead` with the stored bookmarks of the file's accounts whose posts have been deleted. */
async function findDead(session: BulkSession): Promise<void> {
  await session.derive('owner_keys', `SELECT DISTINCT 's:' || user_name AS key FROM staged`);
  await session.derive('owner_ids', 'SELECT user_id FROM owner_keys JOIN user_keys USING (key)');
  // The posts are on other shards than the bookmarks, so the bookmarks are copied first.
  await session.derive('held', `SELECT ${KEY} FROM owner_ids JOIN bookmarks USING (user_id)`);
  await session.derive(
    'alive',
    `SELECT held.* FROM held JOIN (SELECT author_id, posts.id AS post_id FROM posts JOIN users ON users.id = author_id
      WHERE deleted_at IS NULL AND NOT deleted) AS live USING (author_id, post_id)`,
  );
  await session.derive('dead', 'SELECT * FROM held EXCEPT SELECT * FROM alive');
}

/** Takes the owners' locks. It then removes the `dead` bookmarks, and under `--sync` those that the file lacks. */
async function removeOld(session: BulkSession): Promise<void> {
  await session.findGone({
    stored: `SELECT ${KEY} FROM bookmarks WHERE ${isNotDeletedSql('user_id')}`,
    // A dead bookmark shows nowhere, so it is no difference from the file.
    given: `(SELECT ${KEY} FROM given UNION ALL SELECT ${KEY} FROM dead) AS known`,
    key: KEY,
    shown: SHOWN,
  });
  await session.derive('old', `SELECT ${KEY} FROM gone UNION ALL SELECT ${KEY} FROM dead`);
  await lockAccounts(session, '(SELECT id FROM names UNION SELECT user_id FROM old) AS owners');
  await session.run(`DELETE FROM bookmarks stored USING old
    WHERE stored.user_id = old.user_id AND stored.author_id = old.author_id AND stored.post_id = old.post_id`);
}

/** Stores the `given` bookmarks that are new and within the limit. Under `--sync` it also corrects the times of stored ones. */
async function storeGiven(session: BulkSession): Promise<{ imported: number; updated: number }> {
  await session.derive(
    'kept',
    `SELECT ${KEY}, created_at FROM bookmarks WHERE user_id IN (SELECT id FROM names)`,
  );
  await session.derive(
    'counted',
    `SELECT ${KEY}, line, at, created_at, created_at IS NULL AS is_new,
      row_number() OVER (PARTITION BY user_id ORDER BY created_at IS NULL, line) > ${MOST_BOOKMARKS} AS is_beyond
    FROM given FULL JOIN kept USING (${KEY})`,
  );
  await session.reject(
    `SELECT line, 'the account would have more than ${MOST_BOOKMARKS} bookmarks' FROM counted WHERE is_new AND is_beyond`,
  );
  const changed = await session.derive(
    'changes',
    `SELECT ${KEY}, coalesce(at, ${timeOfMsSql(String(Date.now()))}) AS created_at, is_new FROM counted
    WHERE CASE WHEN is_new THEN NOT is_beyond ELSE ${session.isSync} AND at <> created_at END`,
  );
  await session.show('add', `SELECT ${SHOWN} FROM changes WHERE is_new`);
  await session.show('update', `SELECT ${SHOWN} FROM changes WHERE NOT is_new`);
  await session.run(`INSERT INTO bookmarks (${KEY}, created_at) SELECT ${KEY}, created_at FROM changes
    ON CONFLICT (${KEY}) DO UPDATE SET created_at = excluded.created_at`);
  const updated = await session.count('changes WHERE NOT is_new');
  return { imported: changed - updated, updated };
}

export const bookmarksTransfer: Transfer = {
  name: 'bookmarks',
  columns: { ...ACT_COLUMNS, created_at: [...CREATED_AT_HEADERS, 'bookmarkedat'] },
  required: 2,
  // A file of reactions or reposts has the same columns, and as one of those the bookmarks would be public.
  signs: { headers: ['bookmarkedat'], file: 'bookmarks.csv' },
  isPair: false,
  staged: STAGED_ACT,
  stage: stageAct,
  async load(session) {
    await findDead(session);
    const skipped = await findPostsOfActs(session);
    const created = await resolveNames(session, ['user_name']);
    await session.derive(
      'given',
      `SELECT DISTINCT ON (${KEY}) line, names.id AS user_id, author_id, post_post.id AS post_id, ${timeOfMsSql('micros / 1000')} AS at
      FROM staged JOIN names ON names.name = user_name ${joinNamedSql('post')} ORDER BY ${KEY}, line`,
    );
    await removeOld(session);
    const { imported, updated } = await storeGiven(session);
    const repeats = (await session.count('staged')) - imported - updated;
    return { imported, updated, 'accounts created': created, 'repeats skipped': repeats, ...skipped };
  },
  // Bookmarks of deleted posts are written too, since leaving them out needs a join across shards. An import skips them.
  // The time's name is the sign that keeps this file from being imported as another kind.
  exportSql: (
    ownerId,
  ) => `SELECT subject AS "user", ${POST_ID} AS post, ${isoTimeSql('bookmarks.created_at')} AS bookmarked_at
    FROM bookmarks JOIN users ON users.id = user_id WHERE NOT deleted ${ofOwnerSql('user_id', ownerId)} ORDER BY ${KEY}`,
};
