import type { Platform, Statement } from '@fanline/platform';
import { accountDeleted, loadAccount } from '@fanline/users';

type Read = Statement<{ id: bigint; subject: string | null; deletedAt: Date }>;

/** A write that began before a deletion can commit after it. */
const IN_FLIGHT_MS = 60_000;

// The event of a deletion leaves the outbox only once the log has it, so these two are read in this order.
const READS_OF_DELETED: Read[] = [
  {
    name: 'read-subjects-in-outbox',
    text: `SELECT user_id AS id, payload->>'subject' AS subject, created_at AS "deletedAt" FROM outbox
      WHERE user_id = ANY($1::bigint[]) AND kind || '' = '${accountDeleted.name}'`,
  },
  {
    name: 'read-subjects-in-log',
    text: `SELECT user_id AS id, user_subject AS subject, occurred_at AS "deletedAt" FROM change_events
      WHERE user_id = ANY($1::bigint[]) AND type = '${accountDeleted.name}'`,
  },
];

/**
 * An account may be deleted before its earlier changes are logged. The event of that deletion then has its subject. A later
 * change, such as deleting a reply to that account, gets none, so that it does not keep the subject in the log for longer.
 */
export async function subjectsOf(
  platform: Platform,
  ids: bigint[],
): Promise<(id: bigint | null | undefined, at: Date) => string | null> {
  const known = new Map<bigint, { subject: string; until: number }>();
  for (const account of await loadAccount.freshMany(platform, ids))
    if (account?.subject) known.set(account.id, { subject: account.subject, until: Infinity });
  for (const read of READS_OF_DELETED) {
    const missing = ids.filter((id) => !known.has(id));
    if (missing.length === 0) break;
    for (const { id, subject, deletedAt } of await platform.db.coordinator.query(read, missing))
      if (subject) known.set(id, { subject, until: deletedAt.getTime() + IN_FLIGHT_MS });
  }
  return (id, at) => {
    const found = id == null ? undefined : known.get(id);
    return found && at.getTime() <= found.until ? found.subject : null;
  };
}
