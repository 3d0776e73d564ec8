import type { BulkSession, Transfer } from '@fanline/platform';
import { parsePostId } from '../hydration/key.ts';
import { REPOST } from '../marks/association.ts';
import { exportMarksSql, findNewMarks, STAGED_MARK, stageMark, storeMarks } from '../marks/bulk.ts';
import { SPACE } from '../policy/audience.ts';
import { noteEntries, numberPosts, publicIdSql, timeOfIdSql } from '../posts/bulk.ts';
import { ACT_COLUMNS, findPostsOfActs } from '../posts/bulk-acts.ts';
import { joinNamedSql } from '../posts/references.ts';

async function rejectTakenIds(session: BulkSession): Promise<void> {
  await session.reject(`SELECT line, 'line ' || first || ' has the same fanline_id' FROM (
    SELECT line, min(line) OVER (PARTITION BY user_name, entry_id) AS first FROM staged WHERE entry_id IS NOT NULL) AS rows WHERE line > first`);
  await session.derive(
    'given_ids',
    `SELECT line, entry_id, author_id, id AS post_id, user_id FROM staged ${joinNamedSql('post')}
      JOIN user_keys ON key = 's:' || user_name WHERE entry_id IS NOT NULL`,
  );
  await session.reject(`SELECT line, 'the account has another post or repost with this fanline_id' FROM given_ids given
    JOIN posts ON posts.author_id = user_id AND posts.id = entry_id
    WHERE (repost_author_id, repost_id) IS DISTINCT FROM (given.author_id, post_id)`);
}

export const repostsTransfer: Transfer = {
  name: 'reposts',
  columns: { ...ACT_COLUMNS, fanline_id: [] },
  required: 2,
  isPair: false,
  staged: { ...STAGED_MARK, entry_id: 'bigint' },
  stage: (row) => [...stageMark(row, REPOST), row.id((text) => parsePostId(text)?.id ?? null)],
  async load(session) {
    const skipped = await findPostsOfActs(session);
    await session.reject(
      `SELECT line, 'a reply cannot be reposted' FROM staged ${joinNamedSql('post')} WHERE is_reply`,
    );
    await session.reject(`SELECT line, 'a SPACE post cannot be reposted' FROM (SELECT line, author_id, id FROM staged ${joinNamedSql('post')}) AS given
      JOIN posts USING (author_id, id) WHERE audience = ${SPACE}`);
    await rejectTakenIds(session);
    const tally = await findNewMarks(session, `kind = '${REPOST}'`);
    await session.derive(
      'entries',
      `SELECT line, user_id AS author_id, entry_id AS id, new_marks.micros, post_post.kind AS post_kind
      FROM new_marks JOIN staged USING (line) ${joinNamedSql('post')}`,
    );
    await numberPosts(session, 'entries');
    const from = 'new_marks JOIN (SELECT line, new_id, post_kind FROM numbered) AS ids USING (line)';
    await session.derive(
      'expiring',
      `SELECT DISTINCT author_id, id AS post_id, expires_at, is_expired FROM named_posts JOIN posts USING (author_id, id) WHERE expires_at IS NOT NULL`,
    );
    await session.run(`INSERT INTO posts (author_id, id, text, kind, due_at, is_expired, repost_author_id, repost_id)
      SELECT user_id, new_id, '', post_kind, CASE WHEN NOT is_expired THEN expires_at END, is_expired IS TRUE, author_id, post_id
      FROM ${from} LEFT JOIN expiring USING (author_id, post_id) ORDER BY 1, 2`);
    await noteEntries(session, '(SELECT author_id, new_id AS id FROM numbered) AS entries');
    await storeMarks(session, from, { since: timeOfIdSql('new_id'), entryId: 'new_id' });
    return { ...tally, ...skipped };
  },
  exportSql: exportMarksSql(`${publicIdSql('user_id', 'entry_id')} AS fanline_id`, `kind = '${REPOST}'`),
};
