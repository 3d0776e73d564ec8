import { UsageError, type Config, type Database, type Statement } from '@fanline/platform';
import { positionAt, timeAt } from '../log/position.ts';
import { expiredUpTo } from '../log/read.ts';
import { receiverLock, receiversOf, type Receiver } from './receivers.ts';

// The rows of the events that are to be sent anew go, since a receiver has rows only up to its positions.
// Other receivers keep their rows, since one that this command does not know may still be live for the workers.
const rewind: Statement<object> = {
  name: 'rewind-receiver',
  text: `WITH rewound AS (UPDATE webhook_receivers SET position = least(position, $2), bulk_position = least(bulk_position, $2),
      not_before = NULL, probe_at = now()
      WHERE digest = $1 RETURNING 1),
    dropped AS (DELETE FROM webhook_deliveries
      WHERE digest = $1 AND position > $2),
    covered AS (UPDATE webhook_receivers AS former SET replayed = true WHERE digest <> ALL($3::text[]) AND EXISTS (SELECT FROM rewound)
      AND (SELECT min(position) FROM webhook_deliveries WHERE digest = former.digest) > $2)
    TABLE rewound`,
};

/** Makes the workers send all that has been logged since the time. Returns the time up to which some of that has expired. */
export async function replay(
  db: Database,
  config: Config,
  { digest, name }: Receiver,
  since: Date,
): Promise<Date | null> {
  // The log's times are rounded to the millisecond.
  const position = positionAt(since) - 1000n;
  const current = receiversOf(config).map((receiver) => receiver.digest);
  if ((await db.commitAfter([receiverLock(digest)], [rewind, digest, position, current])).length === 0)
    throw new UsageError(`No worker has run with the URL of receiver ${name} yet; start one first`);
  const expired = await expiredUpTo(db.coordinator);
  return expired > 0n && expired > position ? timeAt(expired) : null;
}
