import type { Expiry } from './expiry.ts';

/** What a feature says of a table that it answers for. */
export type Table = { expiry?: Expiry } & (
  | {
      /**
       * The column that holds the id of the owning account or space. The table's key starts with it, and a query names it,
       * so Citus can keep all rows of one owner on one shard with no sharding layer in Fanline.
       */
      owner: string;
      /** Why rows of an erased account stay. Without this, the feature's erasure must remove them all. */
      keptAfterErasure?: string;
      /** Set if no account owns any of its rows. */
      isOfSpaces?: true;
    }
  /** Sharded by a column that is no account's id. */
  | { shardBy: string }
  /**
   * A small table: on Citus, either copied to every node so that shards can join it, or on the coordinator alone. Outside
   * a transaction, only `db.coordinator` reaches the second kind.
   */
  | { unsharded: 'everywhere' | 'coordinator' }
);

export const isSharded = (table: Table): boolean => !('unsharded' in table);
