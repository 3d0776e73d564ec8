// The source that needs no timeline. It costs one index probe for each followed account.
import { batchOf, longRead, Refusal, type Batch, type Context } from '@fanline/platform';
import { postCursor, readPosts, type FoundPosts, type PostKey } from '@fanline/posts';
import { roughFollowingCount } from '@fanline/users';
import type { FeedQuery } from './query.ts';
import { homeOf } from './rules.ts';
import { readAllFollowedPosts } from './statements.ts';

/** Null if the reader's account is gone. */
export async function readFromPostgres(context: Context, query: FeedQuery): Promise<FoundPosts | null> {
  const { platform, budget } = context;
  const { readerId, range, wanted } = query;
  const follows = await roughFollowingCount(platform, readerId);
  let isGone = false;
  const source = (before: PostKey, limit: number): Promise<Batch<PostKey, PostKey> | null> =>
    longRead(context, follows, async () => {
      // A page stops short only after it has passed over hidden posts. One that cannot even begin is refused.
      if (!budget.hasProbes('feeds') && before !== range.before) return null;
      if (!budget.hasProbes('feeds'))
        throw new Refusal(
          'LIMIT_EXCEEDED',
          'The operation reads the feed too many times; ask for fewer pages at once',
        );
      const found = await readAllFollowedPosts(context, query, {
        range: { before, oldest: range.oldest },
        limit,
      });
      isGone = found === null;
      budget.spendProbes('feeds', found?.following ?? 0);
      return found && batchOf<PostKey>(found.candidates, limit);
    });
  const found = await readPosts(
    context,
    { ...homeOf(readerId, query.filter, query), start: range.before, source, cursorOf: postCursor },
    wanted,
  );
  return isGone ? null : found;
}
