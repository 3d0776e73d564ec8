import type { Config } from '../settings/config.ts';
import type { Job } from '../jobs/job.ts';
import { probeSql, type Statement } from './statement.ts';

const BATCH = 5000;

/** Which rows of a table are too old to keep. The column needs an index with the condition `num_nulls(column) = 0`. */
export interface Expiry {
  /** The columns of the primary key. */
  key: string[];
  column: string;
  /** Rows with a lower value go. */
  before(config: Config): Date | number;
}

// The age is checked again, since a row may have been renewed while the statement waited for it. IS TRUE keeps
// that check from choosing an index.
function deleteOld(table: string, { key, column }: Expiry): Statement<object> {
  const oldest = `SELECT ${key.join()} FROM ${table} WHERE num_nulls(${column}) = 0 AND ${column} < $1 ORDER BY ${column} LIMIT ${BATCH}`;
  const parts = key.map((name) => `old_${name}`);
  return {
    text: `DELETE FROM ${table} USING (${oldest}) AS oldest (${parts.join()}) WHERE (${column} < $1) IS TRUE AND ${probeSql(key, parts)} RETURNING 1`,
    sharded: `DELETE FROM ${table} WHERE ${column} < $1 AND (${key.join()}) IN (${oldest}) RETURNING 1`,
  };
}

/** A job that deletes the old rows of these tables, a batch of each at a time. */
export const defineExpiry = (tables: Record<string, { expiry?: Expiry }>): Job => ({
  name: 'expire-rows',
  everyMs: () => 60_000,
  leaseMs: 60_000,
  restMs: 20,
  async step({ db, config }) {
    let hasMore = false;
    for (const [table, { expiry }] of Object.entries(tables)) {
      if (!expiry) continue;
      if ((await db.query(deleteOld(table, expiry), expiry.before(config))).length === BATCH) hasMore = true;
    }
    return hasMore ? 'more' : null;
  },
});
