import { insertEntrySql, journalCall, type RowName } from '../memory/journal.ts';
import type { Platform } from '../platform.ts';
import { numbered, type Numbered, type Types } from '../postgres/named.ts';
import type { Call } from '../postgres/statement.ts';
import { firstDueAt } from './outbox.ts';
import { publishSoon, ROW_COLUMNS, type OutboxRow } from './publish.ts';

interface WriteSql {
  name: string;
  types: Types;
  /** A WITH list. */
  steps: string;
  /** A select list with its FROM clause, which gives each event's account, kind, lane, payload and traceparent. */
  events: string;
}

/** Takes the locks, commits, and answers with the number of events. `changed` names the shared rows that it changes. */
export type WriteAtOnce = (
  platform: Platform,
  locks: Call[],
  values: object,
  changed?: RowName[],
) => Promise<number>;

/** Makes a write that is one statement with its events, at a quarter of the cost of a transaction through Prisma. */
export function defineWriteAtOnce({ name, types, steps, events }: WriteSql): WriteAtOnce {
  const define = (ending: string, allSteps: string): Numbered<OutboxRow> =>
    numbered({
      name: name + ending,
      types: { ...types, eventDueAt: 'timestamptz', changedRows: 'text[]' },
      text: `WITH ${allSteps} INSERT INTO outbox (due_at, user_id, kind, lane, payload, traceparent)
      SELECT :eventDueAt, ${events} RETURNING ${ROW_COLUMNS}`,
    });
  const alone = define('', steps);
  const withEntry = define('-with-entry', `${steps}, journaled AS (${insertEntrySql(':changedRows')})`);
  return async (platform, locks, values, changed = []) => {
    const { db } = platform;
    // Citus could not route a statement that also writes on the coordinator.
    const { statement, valuesIn } = changed.length > 0 && db.isPlain ? withEntry : alone;
    const before = changed.length > 0 && !db.isPlain ? [...locks, journalCall(changed)] : locks;
    const all = valuesIn({ eventDueAt: firstDueAt(platform), changedRows: changed, ...values });
    const rows = await db.commitAfter(before, [statement, ...all]);
    publishSoon(platform, rows);
    return rows.length;
  };
}
