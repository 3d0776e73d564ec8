import { CREATED_AT_HEADERS, isoTimeSql } from '@fanline/platform';
import type { BulkSession, Tally, Transfer } from '@fanline/platform';
import { NULL_TIME } from '../relationships/bulk-change.ts';
import {
  exportPairsSql,
  leaveOutPairs,
  loadPairs,
  pairColumns,
  STAGED_PAIR,
  timeSql,
} from '../relationships/bulk.ts';
import { FOLLOWING } from '../visibility/states.ts';

/** Leaves out those who are no followers. Without `--sync` a file may be old, so it brings back no close friend either. */
async function checkFriends(session: BulkSession): Promise<Tally> {
  await session.derive(
    'followed_pairs',
    `SELECT pair.* FROM pairs AS pair JOIN relationships theirs
      ON theirs.user_id = pair.other_id AND theirs.other_id = pair.user_id WHERE theirs.state = ${FOLLOWING}`,
  );
  const skipped = await session.run(`DELETE FROM pairs WHERE NOT EXISTS (
    SELECT FROM followed_pairs WHERE (user_id, other_id) = (pairs.user_id, pairs.other_id))`);
  if (session.isSync) return { 'who are no followers skipped': skipped };
  const left = await leaveOutPairs(
    session,
    'SELECT user_id, other_id FROM pairs JOIN relationships USING (user_id, other_id) WHERE was_close_friend AND close_friend_at IS NULL',
  );
  return { 'who are no followers skipped': skipped, 'ended here and not brought back': left };
}

export const closeFriendsTransfer: Transfer = {
  name: 'close_friends',
  columns: { ...pairColumns('owner', 'friend'), created_at: CREATED_AT_HEADERS },
  required: 2,
  isPair: true,
  staged: STAGED_PAIR,
  stage: (row) => [row.name('user'), row.name('target'), row.pastTime('created_at')],
  async load(session) {
    session.refuseUnknownColumns();
    return loadPairs(session, {
      isOnBothRows: true,
      isSet: 'stored.close_friend_at IS NOT NULL',
      timeColumn: 'close_friend_at',
      prepare: checkFriends,
      set: { close_friend_at: timeSql('close_friend_at') },
      end: { close_friend_at: NULL_TIME },
    });
  },
  exportSql: exportPairsSql(
    ['user', 'target', `${isoTimeSql('close_friend_at')} AS created_at`],
    'close_friend_at IS NOT NULL',
  ),
};
