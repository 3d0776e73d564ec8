// Places in the write-ahead log (WAL), by which a replica is compared with its primary.
import type pg from 'pg';
import type { Database } from './database.ts';
import type { Statement } from './statement.ts';

export interface Position {
  /** Differs between any two databases, unless one is a physical copy of the other. */
  database: string;
  /** Postgres's own timeline, which a promotion raises. Bytes of different timelines cannot be compared. */
  timeline: number | null;
  bytes: bigint;
}

export interface ReplicaPosition extends Position {
  isStandby: boolean;
  mayReadStats: boolean;
}

const DATABASE = `(SELECT system_identifier FROM pg_control_system()) || ' ' || current_database() AS database`;

/**
 * A place after every commit that has been acknowledged. Such a commit is on disk, and so on its way to the replicas.
 * With `synchronous_commit=off` it may still be in memory, so the place must then be that of the last record.
 */
const readPrimaryPosition: Statement<Position> = {
  name: 'read-primary-position',
  text: `SELECT ${DATABASE}, ('x' || left(pg_walfile_name(place), 8))::bit(32)::int AS timeline, (place - '0/0')::bigint AS bytes
    FROM (SELECT CASE current_setting('synchronous_commit') WHEN 'off' THEN pg_current_wal_insert_lsn()
      ELSE pg_current_wal_flush_lsn() END AS place OFFSET 0) AS wal`,
};

export async function positionOf(primary: Database): Promise<Position> {
  const [position] = await primary.lookUp(readPrimaryPosition);
  if (!primary.isPlain)
    throw new Error("replicas are not used on Citus, where one node's log says nothing of the others");
  return position as Position;
}

const REPLAYED = `coalesce(pg_last_wal_replay_lsn() - '0/0', 0)::bigint`;

export const replayedBy = async (client: pg.ClientBase): Promise<bigint> =>
  BigInt((await client.query<{ bytes: string }>(`SELECT ${REPLAYED} AS bytes`)).rows[0]?.bytes ?? 0);

/** The timeline is the receiver's, since the control file learns of a new one only minutes later. */
export const readReplicaPosition: Statement<ReplicaPosition> = {
  name: 'read-replica-position',
  text: `SELECT ${DATABASE}, ${REPLAYED} AS bytes,
    (SELECT received_tli FROM pg_stat_wal_receiver) AS timeline, pg_is_in_recovery() AS "isStandby",
    pg_has_role('pg_read_all_stats', 'USAGE') AS "mayReadStats"`,
};

/** Why the replica's bytes say nothing about this primary; null if they can be compared. */
export function whyNotFollowing(replica: ReplicaPosition, primary: Position): string | null {
  if (replica.database !== primary.database) return 'it is not a copy of the database at DATABASE_URL';
  if (!replica.isStandby) return 'it is not a standby';
  if (!replica.mayReadStats)
    return 'the role cannot see its timeline; on the primary, GRANT pg_monitor to that role';
  if (replica.timeline === null) return 'it is not streaming from a primary';
  return replica.timeline === primary.timeline ? null : 'it follows another timeline';
}

/** A copy of the primary that has gone its own way has the same identity, but its replica can be ahead. */
export const AHEAD = 'it is ahead of the primary, so it follows another copy of that database';
