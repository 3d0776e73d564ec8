import { badInput, Refusal, type Context } from '@fanline/platform';
import type { Account } from '../accounts/account.ts';
import { requireWriter } from '../accounts/viewer.ts';
import { findVisibleAccount } from '../visible.ts';

/** The two accounts of a relationship mutation. */
export interface Parties {
  me: Account;
  user: Account;
}

export async function loadParties(context: Context, userId: string): Promise<Parties> {
  const [me, user] = await Promise.all([requireWriter(context), findVisibleAccount(context, userId)]);
  if (!user) throw new Refusal('NOT_FOUND', 'No such account');
  if (user.id === me.id) throw badInput('userId', "is the caller's own account");
  return { me, user };
}
