// Which shard and node of a Citus cluster hold an account's rows. If the answer is out of date, the node that is asked says so.
import type { Statement } from './statement.ts';

/** A shard of `users`, which stands for those of the other tables beside it. */
export interface Shard {
  id: bigint;
  /** The lowest hash that it holds. */
  from: number;
  node: number;
}

export const readShards: Statement<Shard> = {
  name: 'read-shards',
  text: `SELECT shardid AS id, shardminvalue::int AS "from", min(groupid) AS node FROM pg_dist_shard JOIN pg_dist_placement USING (shardid)
    WHERE logicalrelid = to_regclass('users') AND shardminvalue IS NOT NULL GROUP BY 1, 2 ORDER BY 2`,
};

const mix = (into: number, from: number, bits: number): number =>
  ((into ^ from) - ((from << bits) | (from >>> (32 - bits)))) | 0;

const SEED = (0x9e_37_79_b9 + 4 + 3_923_095) | 0;

/** Postgres's `hashint8` of an id, by which Citus places it: the last step of Bob Jenkins's lookup3, over the id's two halves. */
export function hashOf(id: bigint): number {
  let a = (SEED + Number(BigInt.asIntN(32, id ^ (id >> 32n)))) | 0;
  let c = mix(SEED, SEED, 14);
  a = mix(a, c, 11);
  let b = mix(SEED, a, 25);
  c = mix(c, b, 16);
  a = mix(a, c, 4);
  b = mix(b, a, 14);
  return mix(c, b, 24);
}

/** `shards` are in the order of their hashes. */
export function shardOf(shards: Shard[], id: bigint): Shard {
  const hash = hashOf(id);
  return shards.findLast(({ from }) => from <= hash) as Shard;
}
