// Keeps the table of terms equal to the accounts' names.
import { isDeepStrictEqual } from 'node:util';
import { defineSweep, isPending, valuesOf } from '@fanline/platform';
import type {
  Audit,
  Difference,
  EventKind,
  ImportSession,
  Platform,
  Statement,
  Subscriber,
  SweepStep,
} from '@fanline/platform';
import type { Account } from '../accounts/account.ts';
import { accountCreated, accountDeleted, accountUpdated } from '../accounts/events.ts';
import { everyAccount } from '../accounts/scan.ts';
import { termsOf } from './terms.ts';

/** `migrate --finish` emits this for the accounts of an earlier release. It belongs to no account, and so has the id 0. */
export const searchInstalled: EventKind = { name: 'search.installed', lane: 'sweep' };

const readTerms: Statement<Pick<Account, 'id' | 'handle' | 'displayName'> & { stored: string[] }> = {
  name: 'read-search-terms',
  text: `SELECT id, handle, display_name AS "displayName", found.stored FROM users,
    LATERAL (SELECT coalesce(array_agg(term), '{}') AS stored FROM search_terms WHERE user_id = users.id) AS found
    WHERE id = ANY($1::bigint[])`,
};

interface Drift {
  userId: bigint;
  missing: string[];
  stale: string[];
}

async function findDrift({ db }: Platform, userIds: bigint[]): Promise<Drift[]> {
  return (await db.query(readTerms, userIds)).flatMap((account) => {
    const [wanted, stored] = [termsOf(account), account.stored];
    const missing = wanted.filter((term) => !stored.includes(term));
    const stale = stored.filter((term) => !wanted.includes(term));
    return missing.length + stale.length > 0 ? { userId: account.id, missing, stale } : [];
  });
}

/** It takes no lock, and looks again after each write. So of two workers with different names, the later one mends it. */
async function syncTerms(platform: Platform, userIds: bigint[]): Promise<void> {
  const { db } = platform;
  for (;;) {
    const drift = await findDrift(platform, userIds);
    if (drift.length === 0) return;
    const rows = drift
      .toSorted((a, b) => (a.userId < b.userId ? -1 : 1))
      .flatMap(({ userId, missing }) => missing.map((term) => [userId, term]));
    if (rows.length > 0)
      await db.query(
        { text: `INSERT INTO search_terms (user_id, term) ${valuesOf(rows)} ON CONFLICT DO NOTHING` },
        ...rows.flat(),
      );
    for (const { userId, stale } of drift)
      if (stale.length > 0) await db.prisma.searchTerm.deleteMany({ where: { userId, term: { in: stale } } });
  }
}

export const indexNames: Subscriber = {
  name: 'index-names',
  kinds: [accountCreated, accountUpdated],
  handle: (platform, events) =>
    syncTerms(
      platform,
      events.map(({ userId }) => userId),
    ),
};

// A statement takes 65,535 values, and a batch of 200 accounts can need 52,800.
export const indexAllNames = defineSweep('index-every-name', searchInstalled, [everyAccount(syncTerms)]);

export const eraseTerms: SweepStep = {
  name: 'search-terms',
  run: (platform, { userId }) => syncTerms(platform, [userId]).then(() => null),
};

export async function indexImportedNames(session: ImportSession): Promise<void> {
  await session.deriveRows<Pick<Account, 'id' | 'handle' | 'displayName'>>(
    'new_terms',
    'user_id bigint, term text COLLATE "C"',
    'SELECT id, handle, display_name AS "displayName" FROM imported_accounts ORDER BY id',
    (account) => termsOf(account).map((term) => [account.id, term]),
  );
  await session.run('DELETE FROM search_terms USING imported_accounts WHERE user_id = id AND NOT is_new');
  await session.run(
    'INSERT INTO search_terms (user_id, term) SELECT user_id, term FROM new_terms ON CONFLICT DO NOTHING',
  );
}

export const auditTerms: Audit = async (platform, userIds, repair) => {
  const { db } = platform;
  const differences: Difference[] = [];
  if (await isPending(db, [searchInstalled], 0n, {})) return differences;
  for (const drift of await findDrift(platform, userIds)) {
    const { userId, missing, stale } = drift;
    if (await isPending(db, [accountCreated, accountUpdated, accountDeleted], userId, {})) continue;
    // The account's event may have been finished since the first look, or the account renamed again.
    if (!isDeepStrictEqual(await findDrift(platform, [userId]), [drift])) continue;
    if (repair) await syncTerms(platform, [userId]);
    differences.push({
      kind: 'search-terms',
      userId,
      detail: `${missing.length} missing, ${stale.length} stale`,
    });
  }
  return differences;
};
