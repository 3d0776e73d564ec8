import { checkClientId, CREATED_AT_HEADERS, headers, isoTimeSql, RowFault } from '@fanline/platform';
import type { BulkSession, ImportRow, Tally, Transfer } from '@fanline/platform';
import { NAME_TYPE, resolveNames, TIME_TYPE } from '../accounts/bulk-create.ts';
import {
  BANNED,
  INVITED,
  JOINED,
  MEMBER,
  MEMBERSHIP_STATES,
  MODERATOR,
  NONE,
  OWNER,
  REQUESTED,
  ROLES,
} from '../visibility/states.ts';
import { storeMembers } from './bulk-members.ts';
import { EXPORTED_SPACES, publicSpaceIdSql, resolveSpaceColumn, SPACE_HEADERS } from './bulk-names.ts';

const STATE_WORDS: [RegExp, number][] = [
  [/^(member|joined|accepted|approved|active)$/i, JOINED],
  [/^(requested|pending)$/i, REQUESTED],
  [/^invited$/i, INVITED],
  [/^banned$/i, BANNED],
  [/^none$/i, NONE],
];

// An app's word that could mean two roles, such as `admin`, is refused.
const ROLE_WORDS: [RegExp, number][] = [
  [/^member$/i, MEMBER],
  [/^mod(erator)?$/i, MODERATOR],
  [/^owner$/i, OWNER],
];

const stateIn = (row: ImportRow): number | null =>
  row.choice('state', STATE_WORDS, 'MEMBER, REQUESTED, INVITED, BANNED or NONE');

/** An app may keep such rows in a table of their own, which has no column that tells them from members. */
const NOT_OF_MEMBERS = /(?<![a-z])(ban(s|ned)?|block(s|ed)?|requests?|pending|invit[a-z]*)(?![a-z])/i;

/** A bad row may have been a ban, so the account's other rows for that space are bad too. */
async function skipPairsOfBadRows(session: BulkSession): Promise<void> {
  await session.derive('bad_pairs', 'SELECT DISTINCT user_name, space FROM staged WHERE is_bad');
  await session.run('DELETE FROM staged WHERE is_bad');
  await session.reject(`SELECT line, 'another row of this account in this space is bad'
    FROM staged JOIN bad_pairs USING (user_name, space) WHERE state IS DISTINCT FROM ${BANNED}`);
}

async function loadMembers(session: BulkSession): Promise<Tally> {
  await skipPairsOfBadRows(session);
  await resolveSpaceColumn(session);
  const named = 'staged JOIN named_spaces USING (space)';
  await session.reject(
    `SELECT line, 'the space was deleted' FROM ${named} WHERE deleted AND state IS DISTINCT FROM ${NONE}`,
  );
  // One person's list is no proof that a space let them in, so it does what `joinSpace` would.
  if (session.isOwnList)
    await session.reject(
      `SELECT line, 'the space can be joined only by invitation' FROM ${named} WHERE joining = 'INVITE'`,
    );
  const newState = session.isOwnList
    ? `CASE joining WHEN 'OPEN' THEN ${JOINED} ELSE ${REQUESTED} END`
    : JOINED;
  const state = `coalesce(state, ${newState})`;
  const admitted = `${named} WHERE ${state} IN (${JOINED}, ${INVITED}) AND (reading = 'MEMBERS' OR role > ${MEMBER})`;
  if (await session.count(`(SELECT 1 FROM ${admitted} LIMIT 1) AS admitted`)) session.refuseUnknownColumns();
  const created = await resolveNames(session, ['user_name']);
  // An app may keep bans, members and requests in separate tables. Of several rows, a ban counts, and then the highest role.
  await session.derive(
    'given',
    `SELECT DISTINCT ON (names.id, space_id) names.id AS user_id, space_id, space, line, state, ${newState} AS state_if_new, role, in_home_feed, at, client_id, first_digest
    FROM ${named} JOIN names ON name = user_name
    ORDER BY names.id, space_id, ${state} <> ${BANNED}, ${state} <> ${JOINED}, role DESC NULLS LAST, line`,
  );
  const { 'bans lifted': lifted = 0, ...tally } = await storeMembers(session);
  const repeats = Object.values(tally).reduce((left, count) => left - count, await session.count('staged'));
  return { ...tally, 'bans lifted': lifted, 'accounts created': created, 'repeats skipped': repeats };
}

const nameSql = (names: readonly (string | null)[], number: string): string =>
  `('{${names.map(String).join()}}'::text[])[${number} + 1]`;

/** The columns that both sorts of export have. The members of a deleted space count as gone before its sweep has ended them. */
function exportedSql(): string {
  const ifLive = (value: string): string =>
    `CASE WHEN NOT is_space_deleted AND state <> ${NONE} THEN ${value} END`;
  return `coalesce(${ifLive(nameSql(MEMBERSHIP_STATES, 'state'))}, 'NONE') AS state, ${ifLive(nameSql(ROLES, 'role'))} AS role,
    ${ifLive('in_home_feed')} AS in_home_feed, ${ifLive(isoTimeSql('since'))} AS created_at,
    client_id AS creation_client_id, first_digest AS creation_digest`;
}

/** A row that has ended is kept for its client id, by which a retried `createSpace` is known. */
const IS_EXPORTED = `((state <> ${NONE} AND NOT is_space_deleted) OR client_id IS NOT NULL)`;

/** `canSeeSpace`. Of any other space the person gets only the id in their own row. */
const IS_SEEN = `NOT is_space_deleted AND CASE moderation WHEN 'REMOVED' THEN role = ${OWNER}
  ELSE is_listed OR reading <> 'MEMBERS' OR joining <> 'INVITE' OR state IN (${JOINED}, ${INVITED}) END`;

export const membersTransfer: Transfer = {
  name: 'members',
  columns: {
    user: headers('userid member memberid accountid subject'),
    space: [...SPACE_HEADERS, ...headers('group groupid club clubid')],
    state: ['status'],
    role: [],
    in_home_feed: [],
    created_at: [...CREATED_AT_HEADERS, 'joinedat', 'since'],
    creation_client_id: [],
    creation_digest: [],
  },
  required: 2,
  isPair: false,
  staged: {
    user_name: NAME_TYPE,
    space: NAME_TYPE,
    state: 'smallint',
    is_bad: 'boolean',
    role: 'smallint',
    in_home_feed: 'boolean',
    at: TIME_TYPE,
    client_id: 'text',
    first_digest: 'text',
  },
  rowOnlyHides: (row) => stateIn(row) === BANNED,
  stage(row, { isOwnList, fileName }) {
    const [user, space, clientId] = [row.name('user'), row.key('space'), row.text('creation_client_id')];
    const [state, role] = [stateIn(row), row.choice('role', ROLE_WORDS, 'MEMBER, MODERATOR or OWNER')];
    if (space === undefined) throw new RowFault('space is missing');
    if (state === null && NOT_OF_MEMBERS.test(fileName))
      throw new RowFault(
        "the file's name says that this may be no member; give the row a state, such as banned",
      );
    if (isOwnList && ((state ?? JOINED) !== JOINED || (role ?? MEMBER) !== MEMBER))
      throw new RowFault('under --as a row can only ask to join, and has no other state or role');
    return [
      user,
      space,
      isOwnList ? null : state,
      false,
      isOwnList ? null : role,
      row.boolean('in_home_feed'),
      row.pastTime('created_at'),
      clientId === undefined ? null : checkClientId(clientId),
      row.text('creation_digest') ?? null,
    ];
  },
  stageBad: (row) =>
    row ? [row.name('user'), row.key('space') ?? null, null, true, ...Array<null>(5).fill(null)] : undefined,
  load: loadMembers,
  exportSql: (ownerId) =>
    ownerId === undefined
      ? `SELECT subject AS "user", space_name AS space, ${exportedSql()}
        FROM memberships JOIN users ON users.id = user_id JOIN ${EXPORTED_SPACES} USING (space_id)
        WHERE NOT deleted AND ${IS_EXPORTED} ORDER BY user_id, space_id`
      : `SELECT ${publicSpaceIdSql('space_id')} AS space_id, CASE WHEN ${IS_SEEN} THEN name END AS space_name, ${exportedSql()}
        FROM (SELECT * FROM memberships WHERE user_id = ${ownerId} OFFSET 0) AS own
          JOIN (SELECT *, deleted AS is_space_deleted FROM spaces) AS spaces ON id = space_id WHERE ${IS_EXPORTED} ORDER BY id`,
};
