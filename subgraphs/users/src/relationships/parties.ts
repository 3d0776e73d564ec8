import { badInput, type Context } from '@fanline/platform';
import { loadAccount, parseUserId, type Account } from '../accounts/account.ts';
import { requireWriter, viewerOf } from '../accounts/caller.ts';
import { noSuchAccount } from '../accounts/find.ts';
import { maskAccount } from '../accounts/mask.ts';
import { canSeeProfile } from '../visibility/rules.ts';

/** The two accounts of a relationship mutation, as its answer shows them. */
export interface Parties {
  me: Account;
  user: Account;
}

type Change<Args> = (context: Context, parties: Parties, args: Args) => Promise<void>;
type Resolver<Args> = (root: unknown, args: Args & { userId: string }, context: Context) => Promise<Parties>;

/** Makes the resolver of a mutation that works on a suspended account too, such as `unfollow` or `block`. */
export const onAnyAccount =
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

/** Makes the resolver of a mutation that needs an account which the caller may see, such as `follow`. */
export const onVisibleAccount = <Args>(change: Change<Args>): Resolver<Args> =>
  onAnyAccount((context, parties, args: Args) => {
    if (parties.user.isMasked) throw noSuchAccount();
    return change(context, parties, args);
  });
