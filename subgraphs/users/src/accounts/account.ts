import { defineLoader, parseId, type Context, type Statement, type User } from '@fanline/platform';

export type Account = User;

/** The part of an account that the visibility rules read. */
export type Standing = Pick<Account, 'id' | 'isPrivate' | 'suspended' | 'deleted'>;

/** The part that is shown beside a post. */
export type Profile = Standing & Pick<Account, 'handle' | 'displayName' | 'bio' | 'avatarId' | 'createdAt'>;

export const publicUserId = (id: bigint): string => `u${id}`;

export const parseUserId = (id: string): bigint | null => (id.startsWith('u') ? parseId(id.slice(1)) : null);

export const handleKey = (handle: string): string => `h:${handle.toLowerCase()}`;

export const subjectKey = (subject: string): string => `s:${subject}`;

const readAccounts: Statement<Account> = {
  name: 'read-accounts',
  text: `SELECT id, subject, handle, display_name AS "displayName", bio, avatar_id AS "avatarId",
    is_private AS "isPrivate", openings, created_at AS "createdAt", suspended, deleted
    FROM users WHERE id = ANY($1::bigint[])`,
};

export const loadAccount = defineLoader<bigint, Account>({
  fetch: ({ db }, ids) => db.query(readAccounts, ids),
  keyOf: (account) => account.id,
});

const readKeys: Statement<{ key: string; id: bigint }> = {
  name: 'read-user-keys',
  text: 'SELECT key, user_id AS id FROM user_keys WHERE key = ANY($1::text[])',
};

const loadKey = defineLoader<string, { key: string; id: bigint }>({
  fetch: ({ db }, keys) => db.query(readKeys, keys),
  keyOf: (row) => row.key,
});

export async function loadAccountByKey(context: Context, key: string): Promise<Account | null> {
  const row = await loadKey(context, key);
  return row && loadAccount(context, row.id);
}
