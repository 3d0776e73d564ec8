// The outbox table holds each event from the commit of its change until its last subscriber has finished. JetStream
// acknowledges a message before syncing it to disk, so it cannot be trusted with the only copy. The row also stores the
// `traceparent` of the span that emitted the event, so a trace survives a retry and needs nothing from NATS.
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { probeSql, toJson, valuesOf, type Sql, type Statement } from '../postgres/statement.ts';
import { currentScope, traceparentIn } from '../telemetry/spans.ts';
import type { Traced } from '../telemetry/tracer.ts';
import { namesOf, type EventKind, type Lane, type Payload } from './event.ts';
import { publishSoon, ROW_COLUMNS, type OutboxKey, type OutboxRow } from './publish.ts';

export interface NewRow extends Traced {
  userId: bigint;
  kind: string;
  lane: Lane;
  data: Payload;
  /** Set if the row is for one subscriber, and not for all. */
  subscriber?: string;
  position?: string | null;
  createdAt?: Date;
  lastError?: string;
}

/** The two array parameters of a statement over outbox rows. */
export const keyArrays = (rows: OutboxKey[]): bigint[][] => [
  rows.map((row) => row.userId),
  rows.map((row) => row.id),
];

// Row ids come from one sequence, so the two lists match no other row.
export const MATCHES_KEYS = 'user_id = ANY($1::bigint[]) AND id = ANY($2::bigint[])';

/** Ends an UPDATE of the outbox rows whose `user_id` and `id` a query gives. */
export const ofRowsSql = (query: string): string =>
  `FROM (${query}) AS held (held_user_id, held_id) WHERE ${probeSql(['user_id', 'id'], ['held_user_id', 'held_id'])}`;

/** When the relay is to publish a new row again, if it is still there. */
export const firstDueAt = ({ config }: Platform): Date => new Date(Date.now() + config.OUTBOX_RETRY_MS);

type Inserted = OutboxRow & { lastError: string | null };

const INSERT = `INSERT INTO outbox (user_id, kind, lane, payload, subscriber, position, last_error, traceparent, due_at, created_at)`;
const RETURNING = `RETURNING ${ROW_COLUMNS}, last_error AS "lastError"`;

/** One plan and two parameters serve any number of rows. Citus routes only a list of values well. */
const insertOnPlain: Statement<Inserted> = {
  name: 'insert-outbox',
  text: `${INSERT} SELECT "userId", kind, lane, data, subscriber, position, "lastError", traceparent, $2, coalesce("createdAt", now())
    FROM json_to_recordset($1) AS given ("userId" bigint, kind text, lane text, data jsonb, subscriber text, position text,
      "lastError" text, traceparent text, "createdAt" timestamptz) ${RETURNING}`,
};

function insertRows(platform: Platform, tx: Transaction, rows: NewRow[]): Promise<Inserted[]> {
  const dueAt = firstDueAt(platform);
  if (platform.db.isPlain) return tx.query(insertOnPlain, toJson(rows), dueAt);
  const values = rows.map((row) => [
    row.userId,
    row.kind,
    row.lane,
    row.data,
    row.subscriber,
    row.position,
    row.lastError,
    row.traceparent,
    dueAt,
    // An event's age is measured on the database's clock, and Postgres reads this word as its own time.
    row.createdAt ?? 'now',
  ]);
  return tx.query<Inserted>({ text: `${INSERT} ${valuesOf(values)} ${RETURNING}` }, ...values.flat());
}

/** Commits a change together with the rows that it adds to `rows`, and publishes those that have not failed. */
export async function commitWithRows<Result>(
  platform: Platform,
  change: (tx: Transaction, rows: NewRow[]) => Promise<Result>,
): Promise<Result> {
  let inserted: Inserted[] = [];
  const result = await platform.db.transaction(async (tx) => {
    const rows: NewRow[] = [];
    const changed = await change(tx, rows);
    if (rows.length > 0) inserted = await insertRows(platform, tx, rows);
    return changed;
  });
  publishSoon(
    platform,
    inserted.filter((row) => row.lastError === null),
  );
  return result;
}

/**
 * Records a fact about the account. The writer does not know who subscribes to it. A subscriber that writes for a whole
 * batch passes the event that led to this one as `cause`, so that both are in the same trace.
 */
export type Emit = <Data extends Payload>(
  kind: EventKind<Data>,
  userId: bigint,
  data: Data,
  cause?: Traced,
) => void;

/** Commits a change together with the events that it emits. */
export function write<Result>(
  platform: Platform,
  change: (tx: Transaction, emit: Emit) => Promise<Result>,
): Promise<Result> {
  const scope = currentScope(platform);
  return commitWithRows(platform, (tx, rows) =>
    change(tx, ({ name, lane }, userId, data, cause) => {
      rows.push({ userId, kind: name, lane, data, traceparent: traceparentIn(scope, cause) });
    }),
  );
}

/**
 * For an import: SQL that emits an event for each `user_id` of a FROM clause, with SQL for each field of its payload. A
 * row's own time would be that of the import's start, from which its lane would seem to be late.
 */
export function emitSql<Data extends Payload>(
  { name, lane }: EventKind<Data>,
  from: string,
  fields: { [Field in keyof Data]?: string } = {},
): string {
  const pairs = Object.entries(fields).map(([field, value]) => `'${field}', ${value as string}`);
  return `INSERT INTO outbox (user_id, kind, lane, payload, created_at, due_at)
    SELECT user_id, '${name}', '${lane}', jsonb_strip_nulls(jsonb_build_object(${pairs.join()})), statement_timestamp(), now() FROM ${from}`;
}

const findPending: Statement<object> = {
  name: 'find-pending-event',
  text: 'SELECT FROM outbox WHERE user_id = $1 AND kind = ANY($2::text[]) AND payload @> $3 LIMIT 1',
};

/** Whether the account has an unfinished event of these kinds whose payload holds `data`. */
export const isPending = async <Data extends Payload>(
  sql: Sql,
  kinds: EventKind<Data>[],
  userId: bigint,
  data: Partial<Data>,
): Promise<boolean> => (await sql.query(findPending, userId, namesOf(kinds), data)).length > 0;
