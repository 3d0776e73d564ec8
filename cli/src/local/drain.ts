import { pause, withConnection, type Config } from '@fanline/platform';

const OLDEST_EVENT = 'SELECT kind, last_error AS "lastError" FROM outbox ORDER BY created_at LIMIT 1';

/** Waits until the outbox is empty. A row is deleted only after its further work is committed. */
export const drain = (config: Config, timeoutMs: number): Promise<void> =>
  withConnection(config, async (client) => {
    for (const deadline = performance.now() + timeoutMs; ; await pause(10)) {
      const [event] = (await client.query<{ kind: string; lastError: string | null }>(OLDEST_EVENT)).rows;
      if (!event) return;
      if (performance.now() < deadline) continue;
      const state = event.lastError ? `fails with: ${event.lastError}` : 'is still waiting';
      throw new Error(`Fanline did not drain in ${timeoutMs} ms: a ${event.kind} event ${state}`);
    }
  });
