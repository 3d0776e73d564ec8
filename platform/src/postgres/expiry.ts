import type { Config } from '../config.ts';
import type { Job } from '../jobs.ts';

const BATCH = 5000;

/** Which rows of a table are too old to keep. The column needs an index with the condition `num_nulls(column) = 0`. */
export interface Expiry {
  /** The columns of the primary key. */
  key: string[];
  column: string;
  /** Rows with a lower value go. */
  before(config: Config): Date | number;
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
      const { key, column } = expiry;
      // The age is checked again, since a row may have been renewed while the statement waited for it.
      const text = `DELETE FROM ${table} WHERE ${column} < $1 AND (${key.join()}) IN (SELECT ${key.join()} FROM ${table}
        WHERE num_nulls(${column}) = 0 AND ${column} < $1 ORDER BY ${column} LIMIT ${BATCH}) RETURNING 1`;
      if ((await db.query({ text }, expiry.before(config))).length === BATCH) hasMore = true;
    }
    return hasMore ? 'more' : null;
  },
});
