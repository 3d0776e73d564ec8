import { pause, withConnection, type Config } from '@fanline/platform';

const DUE_POST = 'SELECT FROM posts WHERE due_at <= now() LIMIT 1';
const OLDEST_EVENT = 'SELECT kind, last_error AS "lastError" FROM outbox ORDER BY created_at LIMIT 1';

/** Waits until no post is due and the outbox is empty. Each is cleared only after its further work is committed. */
export const drain = (config: Config, timeoutMs: number): Promise<void> =>
  withConnection(config, async (client) => {
    for (const deadline = performance.now() + timeoutMs; ; await pause(10)) {
      const due = await client.query(DUE_POST);
      const [event] = (await client.query<{ kind: string; lastError: string | null }>(OLDEST_EVENT)).rows;
      if (!event && due.rowCount === 0) return;
      if (performance.now() < deadline) continue;
      const work = event ? `a ${event.kind} event` : 'a post that has expired or whose poll has closed';
      const state = event?.lastError ? `fails with: ${event.lastError}` : 'is still waiting';
      throw new Error(`Fanline did not drain in ${timeoutMs} ms: ${work} ${state}`);
    }
  });
