// Transaction numbers do not commit in order, so a place in the journal is a snapshot: it says which transactions had ended.
import type { Database } from '../postgres/database.ts';
import { MAX_ID } from '../postgres/ids.ts';
import { defineOwnRead } from '../postgres/own-reads.ts';
import { EVERYTHING } from './journal.ts';

/** With more changes than this since its last read, a process empties its memory. */
const MOST_CHANGES = 20_000;

export interface Place {
  /** As `xmin:xmax:xip,xip`. */
  snapshot: string;
  /** On the database's clock. */
  atMs: number;
  /** Differs after a restart, a failover or a restore, any of which can bring transaction numbers again. */
  origin: string;
}

export const NEXT_TRANSACTION_SQL = 'pg_snapshot_xmax(pg_current_snapshot())::text::bigint';

export const PLACE_SQL = `pg_current_snapshot()::text AS snapshot, date_part('epoch', now()) * 1000 AS "atMs",
  concat(pg_postmaster_start_time(), ' ', pg_relation_filenode('journal')) AS origin`;

/** The transactions that had not ended at a place: all from the first value on, and those in the list. */
export function unendedAt({ snapshot }: Place): { from: string; running: string } {
  const [, from = '', running = ''] = snapshot.split(':');
  return { from, running: `{${running}}` };
}

interface Reading extends Place {
  /** False on a standby, whose snapshots do not list the running transactions. */
  isWhole: boolean;
  changed: string | null;
}

// Reading from the snapshot's xmin would give the same entries again for as long as an app's own transaction stays open.
const readEntries = defineOwnRead<Reading>(
  {
    name: 'read-journal',
    types: { from: 'bigint', running: 'bigint[]' },
    text: `SELECT reading FROM (SELECT ${PLACE_SQL}, NOT pg_is_in_recovery() AS "isWhole",
      (SELECT string_agg(key, E'\\n') FROM (SELECT unnest(keys) AS key FROM (
        SELECT keys FROM journal WHERE tx >= :from AND tx < ${NEXT_TRANSACTION_SQL}
        UNION ALL SELECT keys FROM journal WHERE tx = ANY(:running)
      ) AS entries LIMIT ${MOST_CHANGES + 1}) AS keys) AS changed) AS reading`,
  },
  'coordinator',
);

/** The present place, and the rows that have changed since another. `db` must be the primary. */
export async function readJournal(
  db: Database,
  since: Place | undefined,
): Promise<{ place: Place; isWhole: boolean; changed: string[] }> {
  const place = (await readEntries(
    db,
    since ? unendedAt(since) : { from: MAX_ID, running: '{}' },
  )) as Reading;
  const changed = place.changed?.split('\n') ?? [];
  return { place, isWhole: place.isWhole, changed: changed.length > MOST_CHANGES ? [EVERYTHING] : changed };
}
