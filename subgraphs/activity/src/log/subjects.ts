import type { Platform, Statement } from '@fanline/platform';
import { accountDeleted, loadAccount } from '@fanline/users';

type Read = Statement<{ id: bigint; subject: string | null }>;

// The event of a deletion leaves the outbox only once the log has it, so these two are read in this order.
const READS_OF_DELETED: Read[] = [
  {
    name: 'read-subjects-in-outbox',
    text: `SELECT user_id AS id, payload->>'subject' AS subject FROM outbox
      WHERE user_id = ANY($1::bigint[]) AND kind || '' = '${accountDeleted.name}'`,
  },
  {
    name: 'read-subjects-in-log',
    text: `SELECT user_id AS id, user_subject AS subject FROM change_events
      WHERE user_id = ANY($1::bigint[]) AND type = '${accountDeleted.name}'`,
  },
];

/** An account may be deleted before its earlier changes are logged. The event of that deletion then has its subject. */
export async function subjectsOf(platform: Platform, ids: bigint[]): Promise<Map<bigint, string>> {
  const accounts = await Promise.all(ids.map((id) => loadAccount.fresh(platform, id)));
  const subjects = new Map(
    accounts.flatMap((account) => (account?.subject ? [[account.id, account.subject]] : [])),
  );
  for (const read of READS_OF_DELETED) {
    const missing = ids.filter((id) => !subjects.has(id));
    for (const { id, subject } of missing.length > 0 ? await platform.db.query(read, missing) : [])
      if (subject) subjects.set(id, subject);
  }
  return subjects;
}
