// A conditional write is one statement with its outbox row, at a quarter of the cost of a transaction through Prisma. Its caller
// decides beforehand, and the statement writes only if what that decision rests on still holds.
import { FairQueue } from '../limits/fair-queue.ts';
import { oncePer } from '../process/once-per.ts';
import type { Platform } from '../platform.ts';
import { WRITE_QUEUE_MS } from '../postgres/database.ts';
import type { Call, Statement } from '../postgres/statement.ts';
import { currentScope, traceparentIn } from '../telemetry/spans.ts';
import type { EventKind, Payload } from './event.ts';
import { firstDueAt } from './outbox.ts';
import { publishSoon, type Pointer } from './publish.ts';

export interface ConditionalWrite<Data extends Payload> {
  /** Taken first. The statement sees all that was committed by those who held them before. */
  locks: Call[];
  /** The first is the id of the account under which the event is stored. */
  values: unknown[];
  kind: EventKind<Data>;
  data: Data;
}

/**
 * `steps` is a WITH list over the first `count` parameters. If its step `written` gives a row, the event is emitted and
 * the write answers true. The other steps must then depend on `written` too.
 */
export function defineConditionalWrite(
  name: string,
  count: number,
  steps: string,
): <Data extends Payload>(platform: Platform, write: ConditionalWrite<Data>) => Promise<boolean> {
  const textWith = (column: string, value: string): string =>
    `WITH ${steps} INSERT INTO outbox (user_id, kind, lane, payload, due_at${column})
      SELECT $1::bigint, $${count + 1}::text, $${count + 2}::text, $${count + 3}::jsonb, $${count + 4}::timestamptz${value} FROM written
      RETURNING user_id AS "userId", id, lane, attempts`;
  const plain: Statement<Pointer> = { name, text: textWith('', '') };
  const traced: Statement<Pointer> = {
    name: `${name}-traced`,
    text: textWith(', traceparent', `, $${count + 5}::text`),
  };
  return async (platform, { locks, values, kind, data }) => {
    const traceparent = traceparentIn(currentScope(platform));
    const statement = traceparent ? traced : plain;
    const call: Call<Pointer> = [statement, ...values, kind.name, kind.lane, data, firstDueAt(platform)];
    if (traceparent) call.push(traceparent);
    const pointers = await platform.db.commitAfter(locks, call);
    publishSoon(platform, pointers);
    return pointers.length > 0;
  };
}

const writersOf = oncePer(
  (_platform: Platform) =>
    new FairQueue<bigint>({
      name: 'writes of one account',
      all: Infinity,
      each: 1,
      longestWaitMs: WRITE_QUEUE_MS,
      isPatient: true,
    }),
);

/**
 * One account's conditional writes in this process take turns, from their decision to their commit. So they seldom undo each
 * other's decisions, and a burst of them waits here without holding connections.
 */
export async function inWriteQueue<Result>(
  platform: Platform,
  accountId: bigint,
  work: () => Promise<Result>,
): Promise<Result> {
  const release = await writersOf(platform).take(accountId);
  return work().finally(release);
}
