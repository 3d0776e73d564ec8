import { CREATED_AT_HEADERS, isoTimeSql, rejectUntilFinished, type Transfer } from '@fanline/platform';
import { TIME_TYPE } from '../accounts/bulk-create.ts';
import {
  applyChanges,
  deriveBothSides,
  exportPairsSql,
  lockOwners,
  pairColumns,
  resolvePairs,
  STAGED_PAIR,
  withStored,
} from '../relationships/bulk.ts';
import { FOLLOWING } from '../visibility/states.ts';

export const closeFriendsTransfer: Transfer = {
  name: 'close_friends',
  columns: { ...pairColumns('owner', 'friend'), created_at: CREATED_AT_HEADERS },
  required: 2,
  isPair: true,
  staged: { ...STAGED_PAIR, at: TIME_TYPE },
  stage: (row) => [row.name('user'), row.name('target'), row.pastTime('created_at')],
  async load(session) {
    await rejectUntilFinished(session, 'A close friend');
    const { tally, rows } = await resolvePairs(session, 'at');
    await lockOwners(session, '(SELECT user_id FROM pairs UNION SELECT other_id FROM pairs) AS owners');
    const pairs = await session.count('pairs');
    const followed = await session.derive(
      'followed_pairs',
      `SELECT pair.* FROM pairs AS pair JOIN relationships theirs
        ON theirs.user_id = pair.other_id AND theirs.other_id = pair.user_id WHERE theirs.state = ${FOLLOWING}`,
    );
    const imported = await session.count(
      `${withStored('followed_pairs')} WHERE stored.close_friend_at IS NULL`,
    );
    await deriveBothSides(session, 'followed_pairs');
    await applyChanges(
      session,
      withStored('sides'),
      '(at IS NOT NULL AND stored.close_friend_at IS NULL) OR (is_target AND stored.close_friend_of IS NOT TRUE)',
      {
        close_friend_at: 'coalesce(stored.close_friend_at, at)',
        close_friend_of: 'is_target OR stored.close_friend_of IS TRUE',
      },
    );
    const notFollowers = pairs - followed;
    return {
      imported,
      ...tally,
      'who are no followers skipped': notFollowers,
      'repeats skipped': rows - notFollowers - imported,
    };
  },
  exportSql: exportPairsSql(
    ['user', 'target', `${isoTimeSql('close_friend_at')} AS created_at`],
    'close_friend_at IS NOT NULL',
  ),
};
