// Migrations and finishing scripts run while the app serves, so none may keep its requests waiting.
import { UsageError } from '../errors/errors.ts';
import { pause } from '../process/pause.ts';
import type { BulkConnection } from './connection.ts';

// Requests queue behind a statement that waits for a table's lock. So it waits only this long, and tries again later.
const LOCK_WAIT_MS = 300;
const REST_MS = 1000;
const GIVE_UP_MS = 600_000;
const LOCK_FAULTS = ['55P03', '40P01'];

// Comments, quoted text and dollar-quoted bodies are taken whole, since a semicolon in them ends nothing.
const STATEMENT = /(?:--.*|\/\*[^]*?\*\/|'[^']*'|"[^"]*"|(\$\w*\$)[^]*?\1|[^;])+/g;

export const statementsOf = (script: string): string[] =>
  (script.match(STATEMENT) ?? []).filter((text) => text.trim());

export async function inShortTransaction<Result>(
  client: BulkConnection,
  name: string,
  work: () => Promise<Result>,
  say: (line: string) => void,
): Promise<Result> {
  for (let attempt = 0; attempt * (LOCK_WAIT_MS + REST_MS) < GIVE_UP_MS; attempt++) {
    try {
      await client.query(`BEGIN; SET LOCAL lock_timeout = ${LOCK_WAIT_MS}`);
      const result = await work();
      await client.query('COMMIT');
      return result;
    } catch (error) {
      if (!LOCK_FAULTS.includes(String((error as { code?: string }).code))) throw error;
      await client.query('ROLLBACK');
    }
    if (attempt % 20 === 0) say(`The migration ${name} is waiting for a long transaction to end`);
    await pause(REST_MS);
  }
  throw new UsageError(
    `The migration ${name} could not lock its tables; end the long transaction in pg_stat_activity and migrate again`,
  );
}
