import { CREATED_AT_HEADERS, headers, isoTimeSql, ofOwnerSql, storeBounded } from '@fanline/platform';
import type { BulkSession, Tally, Transfer } from '@fanline/platform';
import { lockAccounts } from '@fanline/posts';
import { countRouteChanges, isNotDeletedSql, NAME_TYPE, resolveNames, TIME_TYPE } from '@fanline/users';
import { checkTag, MOST_FOLLOWED_TAGS, tagsGate } from './tags.ts';

async function loadTags(session: BulkSession): Promise<Tally> {
  if ((await session.count('staged')) > 0) await tagsGate(session);
  const created = await resolveNames(session, ['user_name']);
  await session.derive(
    'given',
    `SELECT DISTINCT ON (names.id, tag) line, names.id AS user_id, tag, at FROM staged JOIN names ON name = user_name
    ORDER BY names.id, tag, line`,
  );
  await session.findGone({
    stored: `SELECT user_id, tag FROM followed_tags WHERE ${isNotDeletedSql('user_id')}`,
    given: 'given',
    key: 'user_id, tag',
  });
  await lockAccounts(session, '(SELECT id FROM names UNION SELECT user_id FROM gone) AS owners');
  await session.run(
    'DELETE FROM followed_tags stored USING gone WHERE stored.user_id = gone.user_id AND stored.tag = gone.tag',
  );
  await session.derive('kept', 'SELECT * FROM followed_tags WHERE user_id IN (SELECT id FROM names)');
  const tally = await storeBounded(session, {
    table: 'followed_tags',
    key: 'user_id, tag',
    most: MOST_FOLLOWED_TAGS,
    fault: `the account would follow more than ${MOST_FOLLOWED_TAGS} tags`,
    shown: 'user_id, changes.tag',
  });
  await countRouteChanges(
    session,
    '(SELECT user_id FROM changes UNION ALL SELECT user_id FROM gone) AS changed',
  );
  return { ...tally, 'accounts created': created };
}

export const followedTagsTransfer: Transfer = {
  name: 'followed_tags',
  columns: {
    user: headers('userid accountid subject follower followerid'),
    tag: headers('hashtag tagname name'),
    created_at: [...CREATED_AT_HEADERS, 'followedat'],
  },
  required: 2,
  isPair: true,
  hasOwnWords: true,
  staged: { user_name: NAME_TYPE, tag: NAME_TYPE, at: TIME_TYPE },
  stage(row, { isExport }) {
    const tag = row.text('tag') ?? '';
    // An export has the stored names, which folding may have made longer than a tag can be typed.
    return [row.name('user'), isExport ? tag : checkTag('tag', tag), row.pastTime('created_at')];
  },
  load: loadTags,
  exportSql: (
    ownerId,
  ) => `SELECT subject AS "user", tag, ${isoTimeSql('followed_tags.created_at')} AS created_at
    FROM followed_tags JOIN users ON users.id = user_id WHERE NOT deleted ${ofOwnerSql('user_id', ownerId)} ORDER BY user_id, tag`,
};
