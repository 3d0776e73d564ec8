import pg from 'pg';
import { vi } from 'vitest';

/** Only a subgraph in the test's own process can be watched, and Citus batches fewer statements. */
export const CAN_COUNT_STATEMENTS = !process.env.TEST_SHAPE && !process.env.TEST_CITUS_URL;

// These open a connection, check once a second that delivery is on time and which database this is, or compare a replica with the primary.
const BACKGROUND =
  /^(\s*SET |SELECT to_regclass)|pg_dist_local_group|^(?!SELECT json_build_array).*FROM outbox|FROM pg_database|pg_control_system|pg_last_wal_replay_lsn/s;

/** What this process sends to Postgres during the work, with the number of rows that each statement gave. */
export async function statementsOf(work, { withBackground = false } = {}) {
  const spy = vi.spyOn(pg.Client.prototype, 'query');
  try {
    await work();
    return spy.mock.calls
      .map(([query, values], index) => ({
        name: query.name,
        text: query.text ?? query,
        values: values ?? query.values ?? [],
        // A query that is sent with its locks keeps its own result.
        rows: (query['_result'] ?? spy.mock.settledResults[index].value)?.rowCount ?? 0,
      }))
      .filter(({ text }) => withBackground || !BACKGROUND.test(text));
  } finally {
    spy.mockRestore();
  }
}
