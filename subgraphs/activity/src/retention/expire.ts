import { DAY_MS, type Job, type Platform, type Statement, type Transaction } from '@fanline/platform';
import { NOW_POSITION_SQL, timeAt } from '../log/position.ts';
import { webhookMetrics } from '../webhooks/metrics.ts';
import { untakenSql } from '../webhooks/queues.ts';
import { receiverLock, receiversOf } from '../webhooks/receivers.ts';

const BATCH = 10_000;

const findOldest: Statement<{ upTo: bigint | null; count: number }> = {
  name: 'find-expired-events',
  text: `SELECT max(position) AS "upTo", count(*)::int AS count FROM (SELECT position FROM change_events
    WHERE position < (SELECT ${NOW_POSITION_SQL} - $1::bigint * 1000) ORDER BY position LIMIT ${BATCH}) AS oldest`,
};

interface Loss {
  digest: string;
  lost: number;
  /** Those of them that it had been sent, unless a replay has sent them to another. */
  failed: number;
}

const writeOff: Statement<Loss> = {
  name: 'write-off-deliveries',
  text: `WITH dropped AS (DELETE FROM webhook_deliveries WHERE digest = $1 AND position <= $2 RETURNING 1),
    counted AS (SELECT ((SELECT count(*) FROM dropped) + count(*))::int AS lost FROM ${untakenSql('$1')} AND position <= $2)
    UPDATE webhook_receivers SET position = greatest(position, $2), bulk_position = greatest(bulk_position, $2),
      expired = expired + lost FROM counted
    WHERE digest = $1 RETURNING digest, lost, (SELECT count(*) FROM dropped WHERE NOT replayed)::int AS failed`,
};

const remove: Statement<never> = {
  name: 'remove-expired-events',
  text: `WITH removed AS (DELETE FROM change_events WHERE position <= $1)
    UPDATE change_log SET expired_up_to = greatest(expired_up_to, $1)`,
};

// While the log is off, changes go untold. A reader must learn that if it is turned on again.
const expireCursors: Statement<never> = {
  name: 'expire-event-cursors',
  text: `UPDATE change_log SET expired_up_to = greatest(expired_up_to, ${NOW_POSITION_SQL})`,
};

async function removeUpTo(tx: Transaction, upTo: bigint): Promise<Loss[]> {
  const losses: Loss[] = [];
  for (const { digest } of await tx.prisma.webhookReceiver.findMany({ orderBy: { digest: 'asc' } })) {
    await tx.query(...receiverLock(digest));
    losses.push(...(await tx.query(writeOff, digest, upTo)));
  }
  await tx.query(remove, upTo);
  return losses;
}

function reportLosses(platform: Platform, losses: Loss[], upTo: bigint): void {
  for (const { digest, lost, failed } of losses) {
    const current = receiversOf(platform.config).find((receiver) => receiver.digest === digest);
    // The events from after a URL was removed were never meant for it.
    const [receiver, events] = current ? [current.name, lost] : ['former', failed];
    if (events === 0) continue;
    webhookMetrics(platform).expired.inc({ receiver }, events);
    platform.log.error(
      { receiver, events, loggedUpTo: timeAt(upTo) },
      'events expired before a receiver accepted them',
    );
  }
}

export const expireEvents: Job = {
  name: 'expire-events',
  everyMs: () => 60_000,
  leaseMs: 60_000,
  restMs: 20,
  async step(platform) {
    const { db, config } = platform;
    const [{ upTo, count } = { upTo: null, count: 0 }] = await db.coordinator.query(
      findOldest,
      config.EVENT_DAYS * DAY_MS,
    );
    if (upTo !== null) reportLosses(platform, await db.transaction((tx) => removeUpTo(tx, upTo)), upTo);
    if (config.EVENT_DAYS === 0) await db.coordinator.query(expireCursors);
    return count === BATCH ? 'more' : null;
  },
};
