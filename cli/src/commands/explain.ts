import { explainFeed } from '@fanline/feed';
import { backgroundContext, Refusal, SIGNED_OUT, UsageError } from '@fanline/platform';
import { findAccountByPublicId, handleKey, loadAccountByKey, publicUserId, withoutAt } from '@fanline/users';
import { withPlatform } from './with-stores.ts';

export const explain = (account: string, postId: string): Promise<void> =>
  withPlatform(async (platform) => {
    const context = { ...backgroundContext(platform, 'explain'), caller: { ...SIGNED_OUT, isStaff: true } };
    const reader =
      (await findAccountByPublicId(context, account)) ??
      (await loadAccountByKey(context, handleKey(withoutAt(account))));
    if (!reader) throw new UsageError(`No account has the id or the handle ${account}`);
    const { rule, message } = await explainFeed(context, { userId: publicUserId(reader.id), postId }).catch(
      (error: unknown) => {
        throw error instanceof Refusal ? new UsageError(`${error.message}: ${postId}`) : error;
      },
    );
    console.log(`${message}\nRule: ${rule}`);
  });
