import { explainFeed } from '@fanline/feed';
import { newRequest, Refusal, SIGNED_OUT, UsageError, type Context } from '@fanline/platform';
import { findAccountByPublicId, handleKey, loadAccountByKey, publicUserId, withoutAt } from '@fanline/users';
import { withPlatform } from './with-stores.ts';

export const explain = (account: string, postId: string): Promise<void> =>
  withPlatform(async (platform) => {
    const context: Context = {
      ...newRequest('explain', { ...SIGNED_OUT, isStaff: true }, platform.log),
      platform,
    };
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
