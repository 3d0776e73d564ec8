// An import makes a public account for each name that it does not know. It must not do so for a subject whose account
// was deleted, or whose own row it could not import: that row may have said "private". Fanline keeps a keyed
// hash of each such subject.
import type { BulkSession } from '@fanline/platform';
import { bothDigestsSql, digestsToWrite } from './remains.ts';

/** Stands for every subject, after a users file had a row whose subject could not be read. */
const ANY_SUBJECT = `'*'`;

const FAULT = `CASE reason
  WHEN 'deleted' THEN 'the account ' || name || ' was deleted; only createAccount or upsertAccounts makes it again'
  WHEN 'skipped' THEN 'the users row of ' || name || ' was skipped; import it mended first'
  WHEN 'unlisted' THEN name || ' is not in the users file, which under --sync has every account'
  ELSE name || ' has no account, and may be that of a skipped users row whose subject was unreadable; import that row mended, with --forget-skipped' END`;

export const FORGET_SKIPPED = `DELETE FROM withheld_subjects WHERE reason <> 'deleted'`;

/**
 * The table of the accounts, old or new, whose rows this import has skipped, and one that has a row once it has synced
 * a users file. They last for all of the import's files.
 */
export const CREATE_SKIPPED_ACCOUNTS =
  'CREATE TEMPORARY TABLE skipped_accounts (name text COLLATE "C"); CREATE TEMPORARY TABLE synced_users ()';

/** The import's later files then make no accounts. The next sync of the same files would delete those for good. */
export const withholdUnlisted = (session: BulkSession): Promise<number> =>
  session.run('INSERT INTO synced_users DEFAULT VALUES');

/** For a users file. `owners` has the lines whose subjects have accounts. */
export async function rejectDeletedAccounts(session: BulkSession): Promise<void> {
  await session.derive(
    'unowned',
    `SELECT line, subject AS name, ${bothDigestsSql('subject')} AS digest FROM staged LEFT JOIN owners USING (line) WHERE user_id IS NULL`,
  );
  await session.reject(
    `SELECT line, ${FAULT} FROM unowned JOIN withheld_subjects USING (digest) WHERE reason = 'deleted'`,
  );
}

/**
 * For a users file whose bad rows have left `staged`; `given` has all of its rows. It skips the whole account of each
 * bad row, unless that was only a second row which hides no more than the first.
 */
export async function skipAccountsOfBadRows(session: BulkSession): Promise<void> {
  await session.derive(
    'lost',
    'SELECT given.* FROM given LEFT JOIN staged USING (line) WHERE staged.line IS NULL',
  );
  await session.run(`INSERT INTO skipped_accounts SELECT DISTINCT subject FROM lost LEFT JOIN staged kept USING (subject)
    WHERE subject IS NOT NULL AND (kept.line IS NULL OR lost.is_bad
      OR (lost.is_private AND kept.is_private IS NOT TRUE) OR (lost.suspended AND kept.suspended IS NOT TRUE)
      OR (lost.limited AND kept.limited IS NOT TRUE))`);
  await session.reject(
    `SELECT line, 'another row of this account is bad' FROM staged JOIN skipped_accounts ON name = subject`,
  );

  await session.derive('mended', `SELECT digest FROM unowned JOIN staged USING (line)`);
  await session.run(
    `DELETE FROM withheld_subjects USING mended WHERE withheld_subjects.digest = mended.digest AND reason <> 'deleted'`,
  );
  await session.derive(
    'withheld',
    `SELECT ${(await digestsToWrite(session))('name')} AS digest, 'skipped' AS reason FROM skipped_accounts
      UNION SELECT ${ANY_SUBJECT}, 'unreadable' FROM lost WHERE subject IS NULL`,
  );
  await session.run(
    'INSERT INTO withheld_subjects (digest, reason) SELECT digest, reason FROM withheld ON CONFLICT DO NOTHING',
  );
}

/**
 * Rejects the staged rows in which one of the columns has a withheld name, and says whether there were any. `unknown`
 * has the names with no account. A row that only hides things, such as a block, may name a skipped account that exists.
 */
export async function rejectWithheldNames(session: BulkSession, columns: string[]): Promise<boolean> {
  await session.derive('digests', `SELECT name, ${bothDigestsSql('name')} AS digest FROM unknown`);
  const isAnyWithheld = (await session.count(`withheld_subjects WHERE digest = ${ANY_SUBJECT}`)) > 0;
  await session.derive('refused', 'SELECT name, reason FROM digests JOIN withheld_subjects USING (digest)');
  if (isAnyWithheld) await session.run(`INSERT INTO refused SELECT name, 'unreadable' FROM unknown`);
  await session.run(
    `INSERT INTO refused SELECT name, 'unlisted' FROM unknown WHERE EXISTS (SELECT FROM synced_users)`,
  );
  if (!session.onlyHides)
    await session.run(`INSERT INTO refused SELECT name, 'skipped' FROM skipped_accounts`);
  if ((await session.count('refused')) === 0) return false;
  for (const column of columns)
    await session.reject(
      `SELECT DISTINCT ON (line) line, ${FAULT} FROM (SELECT line, ${column} AS name FROM staged) AS rows
      JOIN refused USING (name) ORDER BY line, reason = 'unlisted', reason`,
    );
  return true;
}
