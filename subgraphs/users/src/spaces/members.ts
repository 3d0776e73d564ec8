import { defineRead, type Association, type Database } from '@fanline/platform';
import { lockRelationships } from '../relationships/lock.ts';
import type { Dated } from '../relationships/list.ts';
import { JOINED, MEMBERSHIP_STATES } from '../visibility/states.ts';
import { MEMBERSHIP_EVENTS, membershipUpdated } from './events.ts';

/** Memberships, with their inverse index and the member counts. Joining writes no row of the space, so joins never wait for one another. */
export const MEMBERS: Association = {
  name: 'member',
  tables: { forward: 'memberships', index: 'space_members', counts: 'space_member_counts' },
  actor: [{ type: 'bigint', forward: 'user_id', index: 'user_id' }],
  target: [{ type: 'bigint', forward: 'space_id', index: 'space_id' }],
  states: MEMBERSHIP_STATES.map((state) => state.toLowerCase()),
  counted: JOINED,
  changes: [...MEMBERSHIP_EVENTS, membershipUpdated],
  lockActor: lockRelationships,
};

/**
 * The rows of a space that have not ended, as the index `memberships_by_role` has them. It never lags, as the inverse index
 * does. But on Citus a read of it visits every shard, so only rare work uses it.
 */
export const OF_SPACE_SQL = 'memberships WHERE space_id = :spaceId AND num_nulls(since) = 0';

const readByRole = defineRead<Dated>({
  name: 'list-members-by-role',
  types: { spaceId: 'bigint', role: 'smallint', at: 'timestamptz', id: 'bigint', limit: 'bigint' },
  text: `SELECT user_id AS id, since AS at FROM ${OF_SPACE_SQL} AND role = :role AND (since, user_id) < (:at, :id)
    ORDER BY since DESC, user_id DESC LIMIT :limit`,
});

/** The members with one role who come after a position, latest first. */
export const membersWithRole = (
  db: Database,
  spaceId: bigint,
  role: number,
  { at, id }: Dated,
  limit: number,
): Promise<Dated[]> => readByRole(db, { spaceId, role, at, id, limit });
