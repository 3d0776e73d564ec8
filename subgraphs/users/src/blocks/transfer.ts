import {
  CREATED_AT_HEADERS,
  isoTimeSql,
  type BulkSession,
  type Tally,
  type Transfer,
} from '@fanline/platform';
import { TIME_TYPE } from '../accounts/bulk-create.ts';
import { findChanges, FOLLOW_ENDED, NULL_TIME, storeChanges } from '../relationships/bulk-change.ts';
import { exportPairsSql, loadPairs, pairColumns, STAGED_PAIR, timeSql } from '../relationships/bulk.ts';
import { AUDIENCE } from '../visibility/audiences.ts';

/** What each account was to the other until a block ended its follow, and when that was. They say what it can still report. */
const FORMER = ['user_was', 'target_was', 'follows_ended_at'];

const FORMER_AUDIENCES: [RegExp, number][] = [
  [/^follower$/, AUDIENCE.FOLLOWERS],
  [/^close_friend$/, AUDIENCE.CLOSE_FRIENDS],
];

const formerAudienceSql = (column: string): string =>
  `CASE ${column} WHEN ${AUDIENCE.FOLLOWERS} THEN 'follower' WHEN ${AUDIENCE.CLOSE_FRIENDS} THEN 'close_friend' END`;

/** Gives the file's former audiences to the rows that have none. */
async function restoreAudiences(session: BulkSession): Promise<void> {
  const given = await session.derive(
    'former',
    `SELECT DISTINCT ON (1, 2) * FROM (SELECT user_id, other_id, user_was AS was, follows_ended_at FROM pairs
      UNION ALL SELECT other_id, user_id, target_was, follows_ended_at FROM pairs) AS sides
    WHERE num_nulls(was, follows_ended_at) = 0 ORDER BY 1, 2, was, follows_ended_at`,
  );
  if (given === 0) return;
  const change = { audience_before_block: 'was', audience_until: 'follows_ended_at' };
  await findChanges(session, 'former', 'stored.audience_until IS NULL', change);
  await storeChanges(session);
}

async function loadBlocks(session: BulkSession): Promise<Tally> {
  const tally = await loadPairs(session, {
    columns: FORMER,
    isOnBothRows: true,
    isSet: 'stored.blocked_at IS NOT NULL',
    timeColumn: 'blocked_at',
    set: { ...FOLLOW_ENDED, close_friend_at: NULL_TIME, blocked_at: timeSql('blocked_at') },
    end: { blocked_at: NULL_TIME },
  });
  await restoreAudiences(session);
  return tally;
}

const EXPORTED = ['user', 'target', `${isoTimeSql('blocked_at')} AS created_at`];

/** Nobody is told that they were a close friend, so one person's export has no former audiences. */
const exportOwnSql = exportPairsSql(EXPORTED, 'blocked_at IS NOT NULL');

const exportAllSql = exportPairsSql(
  [
    ...EXPORTED,
    `${formerAudienceSql('audience_before_block')} AS user_was`,
    `${formerAudienceSql('theirs.audience')} AS target_was`,
    `${isoTimeSql('least(audience_until, theirs.until)')} AS follows_ended_at`,
  ],
  'blocked_at IS NOT NULL',
  `LEFT JOIN (SELECT user_id, other_id, audience_before_block, audience_until FROM relationships WHERE audience_until IS NOT NULL OFFSET 0)
    AS theirs (target_id, blocker_id, audience, until) ON target_id = other_id AND blocker_id = user_id`,
);

export const blocksTransfer: Transfer = {
  name: 'blocks',
  columns: {
    ...pairColumns('blocker', 'blocked'),
    created_at: CREATED_AT_HEADERS,
    ...Object.fromEntries(FORMER.map((column) => [column, []])),
  },
  signs: { headers: [], file: 'blocked_accounts.csv' },
  required: 2,
  isPair: true,
  onlyHides: true,
  isNeverSkipped: true,
  staged: { ...STAGED_PAIR, user_was: 'smallint', target_was: 'smallint', follows_ended_at: TIME_TYPE },
  stage: (row) => [
    row.name('user'),
    row.name('target'),
    row.pastTime('created_at'),
    ...['user_was', 'target_was'].map((column) =>
      row.choice(column, FORMER_AUDIENCES, '"follower" or "close_friend"'),
    ),
    row.pastTime('follows_ended_at'),
  ],
  load: loadBlocks,
  exportSql: (ownerId) => (ownerId === undefined ? exportAllSql() : exportOwnSql(ownerId)),
};
