// Loads what the rules in visibility.ts need for the caller, and applies them.
import type { Context } from '@fanline/platform';
import { loadAccount, parseUserId, type Account, type Standing } from './accounts/account.ts';
import { viewerOf } from './accounts/viewer.ts';
import { loadEdge, noEdge } from './graph/edge.ts';
import { canSeeContent, canSeeProfile } from './visibility.ts';

export async function ifVisible(context: Context, account: Account | null): Promise<Account | null> {
  return account && canSeeProfile(await viewerOf(context), account) ? account : null;
}

export async function findVisibleAccount(context: Context, publicId: string): Promise<Account | null> {
  const id = parseUserId(publicId);
  if (id === null) return null;
  const [account, viewer] = await Promise.all([loadAccount(context, id), viewerOf(context)]);
  return account && canSeeProfile(viewer, account) ? account : null;
}

export async function isContentVisible(context: Context, account: Standing): Promise<boolean> {
  const viewer = await viewerOf(context);
  const edge = viewer.id === null ? noEdge(0n, account.id) : await loadEdge(context, viewer.id, account.id);
  return canSeeContent(viewer, account, edge);
}

/** A resolver for a field of User that is null unless the caller may see the account's content. */
export const whenContentVisible =
  <Args, Result>(resolve: (context: Context, userId: bigint, args: Args) => Promise<Result>) =>
  async (account: Standing, args: Args, context: Context): Promise<Result | null> =>
    (await isContentVisible(context, account)) ? resolve(context, account.id, args) : null;
