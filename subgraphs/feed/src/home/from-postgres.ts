// The source that needs no timeline. It costs one index probe for each followed account.
import { perRequestByKey, Refusal, type Context, type Source } from '@fanline/platform';
import { narrow, newestPosts, postCursor, readPosts, type FoundPosts, type PostKey } from '@fanline/posts';
import { loadAccount, unmutedFollowedIds } from '@fanline/users';
import type { FeedQuery } from './query.ts';
import { homeOf } from './rules.ts';

/** Read once in a request, however many aliases ask for the feed. */
const followsOnce = perRequestByKey<bigint, Promise<bigint[]>>();

/** Null if the reader's account is gone. */
export async function readFromPostgres(context: Context, query: FeedQuery): Promise<FoundPosts | null> {
  const { platform, budget } = context;
  const { readerId, subject, range, wanted, withOwn } = query;
  const [reader, followed] = await Promise.all([
    loadAccount(context, readerId),
    followsOnce(context, readerId, () => unmutedFollowedIds(platform, readerId)),
  ]);
  if (reader?.subject !== subject || reader.deleted) return null;
  const authorIds = withOwn ? [readerId, ...followed] : followed;

  const source: Source<PostKey> = async (before, limit) => {
    // A feed's page is never short, so past the budget this refuses and does not stop.
    if (!budget.spendProbes('feeds', authorIds.length))
      throw new Refusal(
        'LIMIT_EXCEEDED',
        'The operation reads the feed too many times; ask for fewer pages at once',
      );
    const narrowed = await narrow(
      platform,
      { authorIds, range: { before, oldest: range.oldest }, limit },
      readerId,
    );
    const candidates = await newestPosts(platform, narrowed, readerId);
    const { oldest } = narrowed.range;
    return { candidates, next: candidates[limit - 1] ?? (oldest === range.oldest ? null : oldest) };
  };
  return readPosts(
    context,
    { ...homeOf(readerId), start: range.before, source, cursorOf: postCursor },
    wanted,
  );
}
