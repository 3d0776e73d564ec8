import { pause, withConnection, type Config } from '@fanline/platform';

// A post that has just expired, or whose poll has just closed, is about to have an event. So that is looked for first.
const WAITING = [
  `SELECT 'due post''s' AS kind FROM posts WHERE due_at <= now() LIMIT 1`,
  'SELECT kind, last_error AS "lastError" FROM outbox ORDER BY created_at LIMIT 1',
];

/** Waits until the outbox is empty. A row is deleted only after its further work is committed. */
export const drain = (config: Config, timeoutMs: number): Promise<void> =>
  withConnection(config, async (client) => {
    for (const deadline = performance.now() + timeoutMs; ; await pause(10)) {
      let event: { kind: string; lastError?: string | null } | undefined;
      for (const sql of WAITING) event ??= (await client.query(sql)).rows[0];
      if (!event) return;
      if (performance.now() < deadline) continue;
      const state = event.lastError ? `fails with: ${event.lastError}` : 'is still waiting';
      throw new Error(`Fanline did not drain in ${timeoutMs} ms: a ${event.kind} event ${state}`);
    }
  });
