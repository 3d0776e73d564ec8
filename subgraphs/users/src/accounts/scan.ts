import type { Platform, Statement, SweepStep } from '@fanline/platform';

const readIds: Statement<{ id: bigint }> = {
  name: 'scan-account-ids',
  text: 'SELECT id FROM users WHERE id > $1 ORDER BY id LIMIT $2',
};

/** The next accounts in id order, deleted ones too, for work that visits everyone. */
export const accountIdsAfter = async ({ db }: Platform, after: bigint, take: number): Promise<bigint[]> =>
  (await db.query(readIds, after, take)).map((row) => row.id);

export interface Owner {
  id: bigint;
  isSpace: boolean;
}

const readOwners: Statement<Owner> = {
  name: 'scan-owner-ids',
  text: `SELECT * FROM ((SELECT id, false AS "isSpace" FROM users WHERE id > $1 ORDER BY id LIMIT $2)
    UNION ALL (SELECT id, true FROM spaces WHERE id > $1 ORDER BY id LIMIT $2)) AS owners ORDER BY id LIMIT $2`,
};

/** The same with the spaces among them. No space has the id of an account. */
export const ownersAfter = ({ db }: Platform, after: bigint, take: number): Promise<Owner[]> =>
  db.query(readOwners, after, take);

const ACCOUNTS_AT_ONCE = 200;

/** The step of a sweep that visits all accounts, 200 at a time. */
export const everyAccount = (visit: (platform: Platform, userIds: bigint[]) => Promise<void>): SweepStep => ({
  name: 'accounts',
  async run(platform, _event, after) {
    const userIds = await accountIdsAfter(platform, BigInt(after ?? 0), ACCOUNTS_AT_ONCE);
    await visit(platform, userIds);
    return userIds[ACCOUNTS_AT_ONCE - 1]?.toString() ?? null;
  },
});
