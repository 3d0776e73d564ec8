import type { Platform } from '@fanline/platform';
import { narrow, newestPosts, type Post } from '@fanline/posts';
import { feedingIds, isShownInFeed, loadAccount } from '@fanline/users';
import type { FeedQuery } from './merge.ts';

/** The feed from Postgres alone, at one index probe for each followed account. Null if the reader's account is gone. */
export async function pullFeed(platform: Platform, query: FeedQuery): Promise<Post[] | null> {
  const { readerId, subject, limit, withOwn } = query;
  const [reader, followed] = await Promise.all([
    loadAccount.fresh(platform, readerId),
    feedingIds(platform, readerId),
  ]);
  if (reader?.subject !== subject || reader.deleted) return null;

  const authors = new Set(withOwn ? [readerId, ...followed] : followed);
  const found: Post[] = [];
  let { range } = query;
  // A short round has met hidden authors, and the next one goes on without them.
  for (;;) {
    const narrowed = await narrow(platform, [...authors], range, limit);
    const posts = await newestPosts(platform, narrowed.authorIds, narrowed.range, limit);
    for (const post of posts) {
      if (isShownInFeed(readerId, post.author)) found.push(post);
      else authors.delete(post.authorId);
    }
    const isEnd = posts.length < limit && narrowed.authorIds.length < limit;
    if (isEnd || found.length >= limit) return found.slice(0, limit);
    range = { before: posts[limit - 1] ?? narrowed.range.oldest, oldest: range.oldest };
  }
}
