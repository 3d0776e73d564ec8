import type { Database, Statement } from '@fanline/platform';
import { positionAt, timeAt } from '../log/position.ts';
import { expiredUpTo } from '../log/read.ts';
import { receiverLock, type Receiver } from './receivers.ts';

// The rows of the events that are to be sent anew go, since a receiver has rows only up to its position.
const rewind: Statement<object> = {
  name: 'rewind-receiver',
  text: `WITH dropped AS (DELETE FROM webhook_deliveries WHERE digest = $1 AND position > $2)
    INSERT INTO webhook_receivers (digest, position) VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE
    SET position = least(webhook_receivers.position, excluded.position), not_before = NULL, probe_at = now()`,
};

/** Makes the workers send all that has been logged since the time. Returns the time up to which some of that has expired. */
export async function replay(db: Database, { digest }: Receiver, since: Date): Promise<Date | null> {
  // The log's times are rounded to the millisecond.
  const position = positionAt(since) - 1000n;
  await db.commitAfter([receiverLock(digest)], [rewind, digest, position]);
  const expired = await expiredUpTo(db);
  return expired > 0n && expired > position ? timeAt(expired) : null;
}
