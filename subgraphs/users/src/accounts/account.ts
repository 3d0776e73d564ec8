import {
  byOwners,
  columnsOf,
  defineIdLoader,
  defineLoader,
  keptInMemory,
  parseId,
  Prisma,
} from '@fanline/platform';
import type { Context, Platform, Statement, Transaction, User } from '@fanline/platform';
import { readDeleted } from '../cases/lock.ts';

/** What the resolvers of `User` get, in every subgraph. */
export interface Account extends Omit<User, 'data' | 'serverData' | 'version'> {
  /** Set on a stand-in that has only the id of a hidden account; see `maskAccount`. */
  isMasked?: true;
}

export const publicUserId = (id: bigint): string => `u${id}`;

export const parseUserId = (id: string): bigint | null => (id.startsWith('u') ? parseId(id.slice(1)) : null);

export const subjectKey = (subject: string): string => `s:${subject}`;

// The app's data can be 8 KB, so it is read only for an operation that selects it. Only writes need the version.
const { data: _data, serverData: _serverData, version: _version, ...fields } = Prisma.UserScalarFieldEnum;
export const ACCOUNT_FIELDS: Record<string, string> = fields;

export const readAccounts = byOwners<Account>(
  'read-accounts',
  `SELECT ${columnsOf(ACCOUNT_FIELDS, 'users')} FROM users`,
  'id',
);

/** Loads an account whoever is asking. To show one, use `find.ts`. */
export const loadAccount = keptInMemory('account', defineIdLoader(readAccounts));

/** For a check of many accounts at once, which needs nothing else of them. */
export async function deletedAmong({ db }: Platform, ids: bigint[], tx?: Transaction): Promise<Set<bigint>> {
  const rows = await (tx ? tx.query(readDeleted, ids) : db.lookUp(readDeleted, ids));
  return new Set(rows.map(({ id }) => id));
}

const readKeys: Statement<{ key: string; id: bigint }> = {
  name: 'read-user-keys',
  text: 'SELECT key, user_id AS id FROM user_keys WHERE key = ANY($1::text[])',
};

const loadKey = defineLoader<string, { key: string; id: bigint }>({
  fetch: (db, keys) => db.lookUp(readKeys, keys),
  keyOf: (row) => row.key,
});

export async function loadAccountByKey(context: Context, key: string): Promise<Account | null> {
  const row = await loadKey(context, key);
  return row && loadAccount(context, row.id);
}

/** For each subject the id of its account, without loading that. It may be one that has just been deleted. */
export const idsOfSubjects = async (platform: Platform, subjects: string[]): Promise<(bigint | null)[]> =>
  (await loadKey.freshMany(platform, subjects.map(subjectKey))).map((row) => row?.id ?? null);
