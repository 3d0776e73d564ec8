import type { Context } from '@fanline/platform';
import type { Account } from '../accounts/account.ts';
import { viewerOf } from '../accounts/caller.ts';
import { canSeeContent, isSelfOrStaff } from '../visibility/rules.ts';
import { loadRelationship } from './standing.ts';

/** Makes the resolver of a field of User that is null unless the caller may see the account's content. */
export const whenContentVisible =
  <Args, Result>(resolve: (context: Context, userId: bigint, args: Args) => Promise<Result>) =>
  async (account: Account, args: Args, context: Context): Promise<Result | null> => {
    const viewer = await viewerOf(context);
    const relationship = await loadRelationship(context, viewer.id, account.id);
    return canSeeContent(viewer, account, relationship) ? resolve(context, account.id, args) : null;
  };

/** The same for a field that only the account itself and staff may read. */
export const whenSelfOrStaff =
  <Args, Result>(resolve: (context: Context, userId: bigint, args: Args) => Promise<Result>) =>
  async (account: Account, args: Args, context: Context): Promise<Result | null> =>
    isSelfOrStaff(await viewerOf(context), account) ? resolve(context, account.id, args) : null;
