import { badInput, type Context } from '@fanline/platform';
import { loadAccount, parseUserId, type Account } from '../accounts/account.ts';
import { requireWriter, viewerOf } from '../accounts/caller.ts';
import { maskAccount, noSuchAccount } from '../accounts/find.ts';
import { canSeeProfile } from '../visibility/rules.ts';

/** The two accounts of a relationship mutation, as its answer shows them. */
export interface Parties {
  me: Account;
  user: Account;
}

type Change<Args> = (context: Context, parties: Parties, args: Args) => Promise<void>;
type Resolver<Args> = (root: unknown, args: Args & { userId: string }, context: Context) => Promise<Parties>;

/** Makes the resolver of a mutation that ends or restricts a tie. It works on a suspended account too. */
export const restricting =
  <Args>(change: Change<Args>): Resolver<Args> =>
  async (_root, args, context) => {
    const id = parseUserId(args.userId);
    const [me, other] = await Promise.all([
      requireWriter(context),
      id === null ? null : loadAccount(context, id),
    ]);
    if (!other || other.deleted) throw noSuchAccount();
    if (other.id === me.id) throw badInput('userId', "is the caller's own account");
    const parties = {
      me,
      user: canSeeProfile(await viewerOf(context), other) ? other : maskAccount(other.id),
    };
    await change(context, parties, args);
    return parties;
  };

/** Makes the resolver of a mutation that starts a tie. The caller must be able to see the other account. */
export const starting = <Args>(change: Change<Args>): Resolver<Args> =>
  restricting((context, parties, args: Args) => {
    if (parties.user.isMasked) throw noSuchAccount();
    return change(context, parties, args);
  });
