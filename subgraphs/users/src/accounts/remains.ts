// What stays of a deleted account, under a keyed hash of its subject: that it was deleted, whether it was suspended, and
// for a time who had blocked or banned it. Without the last two, deleting an account and signing up again would undo both.
import { hash } from 'node:crypto';
import { isUpgradeFinished } from '@fanline/platform';
import type { BulkSession, Statement, Transaction, User } from '@fanline/platform';
import { BANNED } from '../visibility/states.ts';

const BLOCKS_KEPT_DAYS = 90;

/** The key makes the hash useless to anyone who has only the hashes. It is stored, so the recipe is a data format. */
export const digestSql = (subject: string): string =>
  `encode(sha256((SELECT key FROM secret_keys WHERE name = 'subjects') || sha256(convert_to(${subject}, 'UTF8'))), 'base64') COLLATE "C"`;

const plainDigestSql = (subject: string): string => `encode(sha256(convert_to(${subject}, 'UTF8')), 'hex')`;

/** Gives a row for the keyed hash, and one for the plain hash. The previous release knows only the plain one, which `migrate --finish` converts. */
export const bothDigestsSql = (subject: string): string =>
  `unnest(ARRAY[${digestSql(subject)}, ${plainDigestSql(subject)}])`;

/** For an import that withholds subjects. */
export const digestsToWrite = async (session: BulkSession): Promise<typeof digestSql> =>
  (await isUpgradeFinished(session)) ? digestSql : bothDigestsSql;

const readDigest: Statement<{ digest: string }> = {
  name: 'hash-subject',
  text: `SELECT ${digestSql('$1::text')} AS digest`,
};

export const digestOf = async (tx: Transaction, subject: string): Promise<string> =>
  String((await tx.query(readDigest, subject))[0]?.digest);

/** `rows` gives a digest, whether its account was suspended, and until when. */
const markDeletedSql = (rows: string): string =>
  `INSERT INTO withheld_subjects (digest, was_suspended, suspended_until, reason) ${rows}
    ON CONFLICT (digest) DO UPDATE SET reason = 'deleted', was_suspended = excluded.was_suspended, suspended_until = excluded.suspended_until`;

const suspendedUntilSql = (id: string): string =>
  `(SELECT max(until) FROM decisions WHERE owner_id = ${id} AND in_force AND action = 'SUSPEND')`;

const readUntil: Statement<{ until: Date | null }> = {
  name: 'read-end-of-suspension',
  text: `SELECT ${suspendedUntilSql('$1')} AS until`,
};

/** Each account's blockers, with the spaces that have banned it among them. */
const BLOCKERS = `(SELECT user_id, other_id FROM relationships WHERE blocked_by
  UNION ALL SELECT user_id, space_id FROM memberships WHERE state = ${BANNED}) AS blockers`;

/** `from` has the deleted accounts' rows of BLOCKERS. */
const keepBlocksSql = (digest: string, from: string, now: string): string =>
  `INSERT INTO kept_blocks (digest, blocker_id, kept_until)
    SELECT ${digest}, other_id, ${now} + interval '${BLOCKS_KEPT_DAYS} days' FROM ${from}
    ON CONFLICT (digest, blocker_id) DO UPDATE SET kept_until = excluded.kept_until`;

const markDeleted: Statement<never> = {
  name: 'withhold-subject',
  text: markDeletedSql(`VALUES ($1, $2, $3, 'deleted')`),
};
const keepBlocks: Statement<never> = {
  name: 'keep-blocks',
  text: keepBlocksSql('$1::text', `${BLOCKERS} WHERE user_id = $2`, '$3::timestamptz'),
};

/** Call it in the transaction that deletes the account. */
export async function keepRemains(tx: Transaction, { id, subject, suspended }: User): Promise<void> {
  const digest = await digestOf(tx, subject);
  const until = suspended ? (await tx.query(readUntil, id))[0]?.until : null;
  await tx.query(markDeleted, digest, suspended, until);
  if (!(await isUpgradeFinished(tx))) await tx.query(markDeleted, hash('sha256', subject), suspended, until);
  await tx.query(keepBlocks, digest, id, new Date());
}

/** `keepRemains` for each `user_id` and `subject` of a table. */
export async function keepRemainsInBulk(session: BulkSession, table: string): Promise<void> {
  await session.derive(
    'remains',
    `SELECT user_id, ${(await digestsToWrite(session))(`${table}.subject`)} AS digest, suspended, until FROM ${table}
      JOIN (SELECT id, suspended, CASE WHEN suspended THEN ${suspendedUntilSql('users.id')} END AS until FROM users) AS users ON id = user_id`,
  );
  await session.run(markDeletedSql(`SELECT digest, suspended, until, 'deleted' FROM remains`));
  await session.run(
    keepBlocksSql('digest', `remains JOIN ${BLOCKERS} USING (user_id) WHERE length(digest) < 64`, 'now()'),
  );
}
