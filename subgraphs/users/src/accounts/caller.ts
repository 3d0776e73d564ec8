import {
  oncePer,
  perRequest,
  Refusal,
  type Context,
  type Platform,
  type Transaction,
} from '@fanline/platform';
import { LRUCache } from 'lru-cache';
import type { Viewer } from '../visibility/rules.ts';
import { loadAccount, loadAccountByKey, readAccounts, subjectKey, type Account } from './account.ts';

// The account id of each recent subject. It changes only if the account is deleted, so every use checks for that.
const accountIds = oncePer((_platform: Platform) => new LRUCache<string, bigint>({ max: 200_000 }));

/** The caller's id when they last called. It is good only for starting a read early. */
export const likelyCallerId = ({ caller: { subject }, platform }: Context): bigint | undefined =>
  subject === null ? undefined : accountIds(platform).get(subject);

export const callerAccount = perRequest(async (context): Promise<Account | null> => {
  const { subject } = context.caller;
  if (subject === null) return null;
  const ids = accountIds(context.platform);
  const id = ids.get(subject);
  const known = id === undefined ? null : await loadAccount(context, id);
  if (known?.subject === subject && !known.deleted) return known;
  const account = await loadAccountByKey(context, subjectKey(subject));
  ids.set(subject, account?.id);
  return account?.deleted === false ? account : null;
});

export const viewerOf = perRequest(async (context): Promise<Viewer> => ({
  id: (await callerAccount(context))?.id ?? null,
  isStaff: context.caller.isStaff,
}));

export const noAccount = (): Refusal =>
  new Refusal('ACCOUNT_REQUIRED', 'The caller has no account; call createAccount first');

export function requireSignedIn({ caller }: Context): void {
  if (caller.subject === null && !caller.isStaff)
    throw new Refusal('UNAUTHENTICATED', 'Sign in first: send a token');
}

export async function requireAccount(context: Context): Promise<Account> {
  requireSignedIn(context);
  if (context.caller.subject === null)
    throw new Refusal(
      'ACCOUNT_REQUIRED',
      'The service key alone has no account; to act for a person, put their subject in the header Fanline-Subject',
    );
  const account = await callerAccount(context);
  if (!account) throw noAccount();
  return account;
}

/** Makes the resolver of a root field that reads the caller's own data. */
export const ofCaller =
  <Args, Result>(read: (context: Context, userId: bigint, args: Args) => Promise<Result>) =>
  async (_root: unknown, args: Args, context: Context): Promise<Result> =>
    read(context, (await requireAccount(context)).id, args);

export function refuseIfSuspended(account: Account | null): void {
  if (account?.suspended) throw new Refusal('FORBIDDEN', 'A suspended account cannot write');
}

/** The caller's account, which must not be suspended. */
export async function requireWriter(context: Context): Promise<Account> {
  const account = await requireAccount(context);
  refuseIfSuspended(account);
  return account;
}

/** Call it under a lock that the feature's erasure takes too, so that the erasure cannot miss the write. */
export async function requireNotDeleted(tx: Transaction, id: bigint): Promise<void> {
  const [account] = await tx.query(readAccounts, [id]);
  if (!account || account.deleted) throw noAccount();
}

/** `requireNotDeleted` as a condition of a conditional write. */
export const isLiveSql = (id: string): string =>
  `EXISTS (SELECT 1 FROM users WHERE id = ${id} AND NOT deleted)`;

/** After a conditional write has written nothing: refuses it if that is because the account is gone. */
export async function requireStillLive(platform: Platform, id: bigint): Promise<void> {
  if ((await loadAccount.fresh(platform, id))?.deleted !== false) throw noAccount();
}

export function requireStaff(context: Context): void {
  requireSignedIn(context);
  if (!context.caller.isStaff) throw new Refusal('FORBIDDEN', 'Only staff may do this');
}

/** Names the caller in the event of something that they have done as staff. */
export const staffOf = ({ caller }: Context): string => caller.subject ?? 'service';

/** Staff need no account, but one that they have must not be suspended. */
export async function requireStaffWriter(context: Context): Promise<void> {
  requireStaff(context);
  refuseIfSuspended(await callerAccount(context));
}
