import { CREATED_AT_HEADERS, headers, isoTimeSql, type Transfer } from '@fanline/platform';
import { TIME_TYPE } from '../accounts/bulk-create.ts';
import { USERS_WITH_OPENINGS } from '../accounts/openings.ts';
import {
  applyChanges,
  exportPairsSql,
  FROM_HEADERS,
  lockOwners,
  resolvePairs,
  STAGED_PAIR,
  TO_HEADERS,
  UNCHANGED,
  withStored,
} from '../relationships/bulk.ts';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';

/** Whether a value of the `state` column means a request. */
const ASKS: [RegExp, boolean][] = [
  [/^(following|accepted|approved|active)$/i, false],
  [/^(requested|pending)$/i, true],
];

export const followsTransfer: Transfer = {
  name: 'follows',
  columns: {
    follower: [...FROM_HEADERS, 'followerid', 'followeruserid'],
    followee: [
      ...TO_HEADERS,
      ...headers('followeeid following followingid followed followedid followeduserid followinguserid'),
    ],
    created_at: [...CREATED_AT_HEADERS, 'followedat', 'since'],
    state: ['status'],
  },
  signs: { headers: headers('showboosts notifyonnewposts'), file: 'following_accounts.csv' },
  required: 2,
  isPair: true,
  staged: { ...STAGED_PAIR, at: TIME_TYPE, asks: 'boolean' },
  stage(row, { isOwnList }) {
    // One person's list is no proof that a private account let them in.
    const asks = row.choice('state', ASKS, '"following" or "requested"') ?? isOwnList;
    return [row.name('follower'), row.name('followee'), row.pastTime('created_at'), asks];
  },
  async load(session) {
    const { tally, rows } = await resolvePairs(session, 'at, asks');
    await lockOwners(session, 'pairs');
    const isBlocked = '(stored.blocked_at IS NOT NULL OR stored.blocked_by IS TRUE)';
    const blocked = await session.count(`${withStored('pairs')} WHERE ${isBlocked}`);
    await session.derive(
      'private_accounts',
      `SELECT id, openings FROM ${USERS_WITH_OPENINGS} WHERE is_private AND NOT deleted`,
    );
    const isRequest = '(asks AND private_accounts.id IS NOT NULL)';
    const state = `CASE WHEN ${isRequest} THEN ${REQUESTED} ELSE ${FOLLOWING} END`;
    const imported = await applyChanges(
      session,
      `${withStored('pairs')} LEFT JOIN private_accounts ON private_accounts.id = pair.other_id`,
      `NOT ${isBlocked} AND ${state} > ${UNCHANGED.state}`,
      { state, since: 'coalesce(at, now())', asked_at_opening: `CASE WHEN ${isRequest} THEN openings END` },
    );
    return {
      imported,
      ...tally,
      'across a block skipped': blocked,
      'repeats skipped': rows - blocked - imported,
    };
  },
  exportSql: exportPairsSql(
    [
      'follower',
      'followee',
      `${isoTimeSql('since')} AS created_at`,
      // A request whose target has gone public since is as good as accepted.
      `CASE WHEN state = ${FOLLOWING} OR other.openings > asked_at_opening THEN 'following' ELSE 'requested' END AS state`,
    ],
    `state <> ${NONE}`,
  ),
};
