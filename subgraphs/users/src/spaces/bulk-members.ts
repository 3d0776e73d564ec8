// What `save-membership.ts` does for one row, an import does here for a whole file. The index of members is written in
// the same transaction, and not by events.
import { indexInBulk, type BulkSession, type Tally } from '@fanline/platform';
import { isNotDeletedSql, NAMED_BEFORE } from '../accounts/bulk-create.ts';
import { countRouteChanges, lockOwners } from '../relationships/bulk-change.ts';
import { BANNED, JOINED, MEMBER, NO_ROLE, NONE, OWNER, REQUESTED } from '../visibility/states.ts';
import { isLiveSpaceSql, lockSpaces, shownSpaceSql } from './bulk-names.ts';
import { MEMBERS } from './members.ts';
import { MOST_SPACES } from './membership.ts';

const KEY = 'user_id, space_id';
const FIELDS = ['state', 'role', 'in_home_feed', 'since', 'client_id', 'first_digest'];

const takesRoomSql = (state: string): string => `${state} IN (${JOINED}, ${REQUESTED})`;

/**
 * Takes the locks, and fills the table `held` with the stored rows of every account that may change. Those include the
 * members of the spaces in the table `keyless`, since one of them may have to become the owner.
 */
async function lockAndRead(session: BulkSession): Promise<void> {
  await session.findGone({
    stored: `SELECT ${KEY}, state, ${shownSpaceSql('key', 'space_id')} AS name
      FROM memberships JOIN (SELECT id AS space_id, key FROM spaces WHERE NOT deleted OFFSET 0) AS live USING (space_id)
      WHERE state <> ${NONE} AND ${isNotDeletedSql('user_id')} ${session.isOwnList ? `AND state <> ${BANNED}` : ''}`,
    given: 'given',
    key: KEY,
    shown: `user_id, name, CASE state WHEN ${BANNED} THEN 'a ban' ELSE 'a membership' END`,
  });
  await lockSpaces(session, 'gone');
  await session.derive('touched', 'SELECT space_id FROM named_spaces UNION SELECT space_id FROM gone');
  const keyless = await session.derive(
    'keyless',
    'SELECT space_id FROM touched JOIN spaces ON id = space_id WHERE key IS NULL AND NOT deleted',
  );
  // Only a condition with `num_nulls` matches the index `memberships_by_role`.
  await session.derive(
    'possible_heirs',
    `SELECT user_id FROM memberships JOIN keyless USING (space_id) WHERE ${keyless > 0} AND num_nulls(since) = 0 AND state = ${JOINED}`,
  );
  await session.derive(
    'owners',
    `SELECT id AS user_id FROM ${NAMED_BEFORE} AS known UNION SELECT user_id FROM gone UNION SELECT user_id FROM possible_heirs`,
  );
  await lockOwners(session, 'owners');
  await session.derive('held', 'SELECT memberships.* FROM memberships JOIN owners USING (user_id)');
}

/** Without `--sync`, a file may be older than the stored rows, so it changes one only to a ban. */
async function keepStored(session: BulkSession): Promise<Tally> {
  const stored = `held WHERE (held.user_id, held.space_id) = (given.user_id, given.space_id)
    AND (given.state IS DISTINCT FROM ${BANNED} OR held.state = ${BANNED})`;
  const ended = await session.count(
    `given, ${stored} AND held.state = ${NONE} AND given.state IS DISTINCT FROM ${NONE}`,
  );
  const left = await session.count(`given, ${stored} AND held.state <> ${NONE}
    AND (given.state <> held.state OR (held.state = ${JOINED} AND (given.role, given.in_home_feed) <> (held.role, held.in_home_feed)))`);
  await session.run(`DELETE FROM given USING ${stored}`);
  if (ended + left > 0)
    session.note(
      'the file may be old, so it changes a stored membership only to a ban; --sync makes every change, and also ends the memberships that its file lacks',
    );
  return { 'ended here and not brought back': ended, 'left unchanged': left };
}

/** Fills the table `wanted` with the rows of `given` and `held` as they are to be. An empty cell leaves what is stored, but for a role. */
async function findWanted(session: BulkSession): Promise<void> {
  const unsaid =
    session.hasColumn('role') && !session.isOwnList
      ? `CASE WHEN line IS NOT NULL THEN ${MEMBER} END`
      : 'NULL';
  const state = `CASE WHEN gone.user_id IS NOT NULL THEN ${NONE} WHEN line IS NULL THEN held.state
    ELSE coalesce(given.state, nullif(held.state, ${NONE}), state_if_new) END`;
  await session.derive(
    'wanted',
    `SELECT ${KEY}, line, space, next.state, held.state AS state_before, coalesce(held.version, 0) + 1 AS version,
      CASE WHEN next.state = ${JOINED} THEN coalesce(given.role, ${unsaid}, nullif(held.role, ${NO_ROLE}), ${MEMBER}) ELSE ${NO_ROLE} END AS role,
      ${takesRoomSql('next.state')} AND coalesce(given.in_home_feed, held.in_home_feed OR NOT ${takesRoomSql('held.state')}, true) AS in_home_feed,
      CASE WHEN next.state <> ${NONE} THEN coalesce(at, CASE WHEN next.state = held.state THEN held.since END, now()::timestamptz(3)) END AS since,
      coalesce(held.client_id, given.client_id) AS client_id, coalesce(held.first_digest, given.first_digest) AS first_digest
    FROM given FULL JOIN held USING (${KEY}) LEFT JOIN gone USING (${KEY}), LATERAL (SELECT ${state} AS state) AS next`,
  );
}

async function rejectBeyondLimit(session: BulkSession): Promise<void> {
  const full = await session.derive(
    'full_accounts',
    `SELECT user_id FROM wanted WHERE ${takesRoomSql('state')} GROUP BY 1 HAVING count(*) > ${MOST_SPACES}`,
  );
  if (full === 0) return;
  const hadRoom = `(${takesRoomSql('state_before')}) IS TRUE`;
  await session.derive(
    'beyond',
    `SELECT line FROM (SELECT line, ${hadRoom} AS had_room, row_number() OVER (PARTITION BY user_id ORDER BY ${hadRoom} DESC, line) AS number
      FROM wanted JOIN full_accounts USING (user_id) WHERE ${takesRoomSql('state')} AND ${isLiveSpaceSql('space_id')}) AS rows
    WHERE number > ${MOST_SPACES} AND NOT had_room`,
  );
  await session.reject(
    `SELECT line, 'the account would be in more than ${MOST_SPACES} spaces, requests included' FROM beyond`,
  );
  await session.run('DELETE FROM wanted USING beyond WHERE wanted.line = beyond.line');
}

/** A space with no key passes to the heir that `findHeir` would choose, or else to whoever joins next. */
async function keepOwners(session: BulkSession): Promise<void> {
  await session.derive(
    'heirs',
    `SELECT DISTINCT ON (space_id) ${KEY} FROM wanted JOIN keyless USING (space_id) WHERE state = ${JOINED}
    ORDER BY space_id, role DESC, since, user_id`,
  );
  await session.run(`UPDATE wanted SET role = ${OWNER} FROM heirs
    WHERE (wanted.user_id, wanted.space_id) = (heirs.user_id, heirs.space_id) AND role <> ${OWNER}`);
  await session.derive(
    'owned',
    'SELECT space_id, user_id IS NULL AS lacks FROM keyless LEFT JOIN heirs USING (space_id)',
  );
  await session.run(
    'UPDATE spaces SET lacks_owner = lacks FROM owned WHERE id = space_id AND lacks_owner <> lacks',
  );
}

async function storeChanges(session: BulkSession): Promise<void> {
  const columns = `${KEY}, version, ${FIELDS.join()}`;
  const insert = `INSERT INTO memberships (${columns}) SELECT ${columns} FROM changes`;
  // A first version has no row yet, and a plain insert takes half the time of an upsert.
  await session.run(`${insert} WHERE version = 1 ORDER BY 1, 2`);
  await session.run(`${insert} WHERE version > 1 ON CONFLICT (${KEY})
    DO UPDATE SET ${['version', ...FIELDS].map((name) => `${name} = excluded.${name}`).join()},
      invited_by = CASE WHEN excluded.state = memberships.state THEN memberships.invited_by END`);
  await countRouteChanges(session, 'changes');
  await indexInBulk(MEMBERS, session, 'changes');
}

/** Stores the table `given`, which has one row for each account and space. */
export async function storeMembers(session: BulkSession): Promise<Tally> {
  await lockAndRead(session);
  const kept = session.isSync ? {} : await keepStored(session);
  await findWanted(session);
  await rejectBeyondLimit(session);
  await keepOwners(session);
  const rowOf = (table: string): string => `(${FIELDS.map((name) => `${table}.${name}`).join()})`;
  await session.derive(
    'changes',
    `SELECT wanted.*, line IS NOT NULL AND coalesce(state_before, ${NONE}) = ${NONE} AS is_new
    FROM wanted LEFT JOIN held USING (${KEY}) WHERE ${rowOf('wanted')} IS DISTINCT FROM ${rowOf('held')}`,
  );
  const updates = 'changes WHERE NOT is_new AND line IS NOT NULL';
  await session.show('add', 'SELECT user_id, space FROM changes WHERE is_new');
  await session.show('update', `SELECT user_id, space FROM ${updates}`);
  await storeChanges(session);
  return {
    imported: await session.count('changes WHERE is_new'),
    updated: await session.count(updates),
    'bans lifted': await session.count(`changes WHERE state_before = ${BANNED} AND state <> ${BANNED}`),
    ...kept,
  };
}
