import type { Platform } from '../platform.ts';
import { numbered, type Types } from '../postgres/named.ts';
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

/** Takes the locks, commits, and answers with the number of events. */
export type WriteAtOnce = (platform: Platform, locks: Call[], values: object) => Promise<number>;

/** Makes a write that is one statement with its events, at a quarter of the cost of a transaction through Prisma. */
export function defineWriteAtOnce({ name, types, steps, events }: WriteSql): WriteAtOnce {
  const { statement, valuesIn } = numbered<OutboxRow>({
    name,
    types: { ...types, eventDueAt: 'timestamptz' },
    text: `WITH ${steps} INSERT INTO outbox (due_at, user_id, kind, lane, payload, traceparent)
      SELECT :eventDueAt, ${events} RETURNING ${ROW_COLUMNS}`,
  });
  return async (platform, locks, values) => {
    const all = valuesIn({ eventDueAt: firstDueAt(platform), ...values });
    const rows = await platform.db.commitAfter(locks, [statement, ...all]);
    publishSoon(platform, rows);
    return rows.length;
  };
}

/** Rows as one `json` parameter. */
export const toJson = (rows: object[]): string =>
  JSON.stringify(rows, (_key, value: unknown) => (typeof value === 'bigint' ? String(value) : value));
