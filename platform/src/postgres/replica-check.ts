import type { Runtime } from '../telemetry/runtime.ts';
import type { Database } from './database.ts';
import { Pool } from './pool.ts';
import { AHEAD, positionOf, readReplicaPosition, whyNotFollowing, type ReplicaPosition } from './position.ts';
import { replicaTargetOf } from './target.ts';

/** For `fanline doctor`: how many bytes of WAL the replica has yet to replay. It throws if no query could ever use it. */
export async function checkReplica(runtime: Runtime, primary: Database, address: string): Promise<bigint> {
  const pool = new Pool(runtime, await replicaTargetOf(runtime.config, address), () => {});
  try {
    const replica = (await pool.query(readReplicaPosition, []))[0] as ReplicaPosition;
    const position = await positionOf(primary);
    const fault = whyNotFollowing(replica, position) ?? (replica.bytes > position.bytes ? AHEAD : null);
    if (fault) throw new Error(fault);
    return position.bytes - replica.bytes;
  } finally {
    await pool.connections.end();
  }
}
