import { CREATED_AT_HEADERS, headers, isoTimeSql } from '@fanline/platform';
import type { BulkSession, Tally, Transfer } from '@fanline/platform';
import { FOLLOW_ENDED, UNCHANGED } from '../relationships/bulk-change.ts';
import {
  exportPairsSql,
  FROM_HEADERS,
  leaveOutPairs,
  loadPairs,
  STAGED_PAIR,
  TO_HEADERS,
} from '../relationships/bulk.ts';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';
import { choicesGate } from './choices.ts';

/** Whether a value of the `state` column means a request. */
const ASKS: [RegExp, boolean][] = [
  [/^(following|accepted|approved|active)$/i, false],
  [/^(requested|pending)$/i, true],
];

/** Without `--sync`, a file may be older than the stored rows, so it brings back no follow and accepts no request. */
async function keepNewerStates(session: BulkSession): Promise<Tally> {
  await session.derive(
    'not_following',
    `SELECT user_id, other_id, state, asked_at_opening, asks FROM pairs JOIN relationships USING (user_id, other_id) WHERE state <> ${FOLLOWING}`,
  );
  const leaveOut = (join: string): Promise<number> =>
    leaveOutPairs(session, `SELECT pair.user_id, pair.other_id FROM not_following pair ${join}`);
  return {
    // A mute has a row in `relationships` too. Only a follow or a request leaves one in `followers`.
    'ended here and not brought back': await leaveOut(
      `JOIN followers ON followers.user_id = other_id AND follower_id = pair.user_id WHERE pair.state = ${NONE}`,
    ),
    'requests left waiting': await leaveOut(
      `JOIN users ON id = other_id WHERE state = ${REQUESTED} AND NOT asks AND asked_at_opening >= times_opened`,
    ),
  };
}

/** Leaves out follows across a block, and gives each request to a private account that account's openings. */
async function checkTargets(session: BulkSession): Promise<Tally> {
  const blocked = await leaveOutPairs(
    session,
    'SELECT user_id, other_id FROM pairs JOIN relationships USING (user_id, other_id) WHERE blocked_at IS NOT NULL OR blocked_by',
  );
  const kept = session.isSync ? {} : await keepNewerStates(session);
  if (Object.values(kept).some(Boolean))
    session.note(
      'the file may be old, so it brings back no follow and accepts no request; --sync does, and also ends the follows that its file lacks',
    );
  if (
    await session.count(
      '(SELECT 1 FROM pairs JOIN users ON id = other_id WHERE is_private AND NOT asks LIMIT 1) AS granted',
    )
  )
    session.refuseUnknownColumns();
  await session.derive(
    'asked',
    `SELECT id, times_opened AS openings FROM users WHERE id IN (SELECT other_id FROM pairs WHERE asks) AND is_private AND NOT deleted`,
  );
  await session.run(`ALTER TABLE pairs ADD openings int;
    UPDATE pairs SET openings = asked.openings FROM asked WHERE asks AND id = other_id`);
  return { 'across a block skipped': blocked, ...kept };
}

/**
 * SQL for one of a follower's choices, from its staged column. Without `--sync` a file may be old, so it sets only
 * those of a new follow.
 */
function choiceSql(
  session: BulkSession,
  column: 'shows_reposts' | 'notifies_of_posts',
  staged: string,
): string {
  const given = `coalesce(${staged}, ${UNCHANGED[column]})`;
  return session.isSync
    ? given
    : `CASE WHEN stored.state = ${FOLLOWING} THEN stored.${column} ELSE ${given} END`;
}

async function loadFollows(session: BulkSession): Promise<Tally> {
  if (await session.count('(SELECT 1 FROM staged WHERE NOT shows OR notifies LIMIT 1) AS chosen'))
    await choicesGate(session);
  const shows = choiceSql(session, 'shows_reposts', 'shows');
  const notifies = choiceSql(session, 'notifies_of_posts', 'notifies');
  const given = `CASE WHEN openings IS NULL THEN ${FOLLOWING} ELSE ${REQUESTED} END`;
  // Under --sync, a request becomes a follow, or a follow a request, only if the row has a state that says so.
  const state = session.isSync
    ? `CASE WHEN stored.state <> ${NONE} AND NOT has_state THEN stored.state ELSE ${given} END`
    : `greatest(${given}, stored.state)`;
  const isAsItWas = `stored.state = ${state}`;
  return loadPairs(session, {
    columns: ['asks', 'has_state', 'shows', 'notifies'],
    isSet: `stored.state <> ${NONE}`,
    timeColumn: 'since',
    prepare: checkTargets,
    differs: `NOT ${isAsItWas}
      OR (stored.state = ${FOLLOWING} AND (stored.shows_reposts <> ${shows} OR stored.notifies_of_posts <> ${notifies}))`,
    set: {
      state,
      since: `coalesce(at, CASE WHEN ${isAsItWas} THEN stored.since END, now())`,
      asked_at_opening: `CASE WHEN ${isAsItWas} THEN stored.asked_at_opening ELSE openings END`,
      close_friend_of: `stored.close_friend_of IS TRUE AND ${state} = ${FOLLOWING}`,
      shows_reposts: shows,
      notifies_of_posts: notifies,
    },
    end: FOLLOW_ENDED,
  });
}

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
    shows_reposts: headers('showreposts showboosts showreblogs'),
    notifies_of_posts: ['notifyonnewposts'],
  },
  signs: { headers: headers('showboosts notifyonnewposts'), file: 'following_accounts.csv' },
  required: 2,
  isPair: true,
  staged: { ...STAGED_PAIR, asks: 'boolean', has_state: 'boolean', shows: 'boolean', notifies: 'boolean' },
  stage(row, { isOwnList }) {
    const asks = row.choice('state', ASKS, '"following" or "requested"');
    // One person's list is no proof that a private account let them in.
    return [
      row.name('follower'),
      row.name('followee'),
      row.pastTime('created_at'),
      asks ?? isOwnList,
      asks !== null,
      row.boolean('shows_reposts'),
      row.boolean('notifies_of_posts'),
    ];
  },
  load: loadFollows,
  exportSql: exportPairsSql(
    [
      'follower',
      'followee',
      `${isoTimeSql('since')} AS created_at`,
      // A request whose target has gone public since is as good as accepted.
      `CASE WHEN state = ${FOLLOWING} OR other.openings > asked_at_opening THEN 'following' ELSE 'requested' END AS state`,
      'shows_reposts',
      'notifies_of_posts',
    ],
    `state <> ${NONE}`,
  ),
};
