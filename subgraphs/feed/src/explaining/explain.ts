// Runs the home feed's own rules on each entry that a post could have there, and puts the result into words.
import type { Context } from '@fanline/platform';
import { entriesBy, entriesIn, isPost, judge, noSuchPost, parsePostId, readPostRow } from '@fanline/posts';
import type { PostKey, Rule, VisiblePost } from '@fanline/posts';
import { findAccountByPublicId, loadAccount, noSuchAccount, requireStaff } from '@fanline/users';
import { followedBy, homeOf } from '../home/home.ts';

export interface FeedExplanation {
  shown: boolean;
  rule: string;
  message: string;
}

/** The reposts by the reader and by those whom the reader follows. */
async function repostsOf(context: Context, readerId: bigint, post: PostKey): Promise<PostKey[]> {
  const own = await entriesBy(context.platform.db, [readerId], post);
  return [...own, ...(await entriesIn(context, followedBy(readerId), post)).toReversed()];
}

export async function explainFeed(
  context: Context,
  { userId, postId }: { userId: string; postId: string },
): Promise<FeedExplanation> {
  requireStaff(context);
  const [reader, post] = [await findAccountByPublicId(context, userId), parsePostId(postId)];
  if (!reader) throw noSuchAccount();
  if (!post || (await readPostRow(context.platform, post))?.repostId !== null) throw noSuchPost();

  const home = homeOf(reader.id);
  const [own] = await judge(context, home, [post]);
  // Only a post that is left out for want of a follow can still come in as a repost.
  const reposts = own === home.inSomeSource ? await repostsOf(context, reader.id, post) : [];
  const verdicts = await judge(context, home, reposts);
  const best = Math.max(0, verdicts.findIndex(isPost));
  const [entry, verdict] = [reposts[best] ?? post, (verdicts[best] ?? own) as VisiblePost | Rule];

  const asRepost =
    entry === post ? '' : ` as a repost by @${(await loadAccount(context, entry.authorId))?.handle}`;
  if (isPost(verdict)) {
    const source = home.sources.find(({ rule }) => rule.allows(verdict, home.viewer));
    const way = (await source?.deliveryOf?.(context.platform, entry, verdict)) ?? 'it is pulled at each read';
    return {
      shown: true,
      rule: String(source?.rule.name),
      message: `The post is in the feed${asRepost}, and ${way}.`,
    };
  }
  const { name, cause = `the rule "${name}" leaves it out` } = verdict;
  return { shown: false, rule: name, message: `The post is not in the feed${asRepost}, because ${cause}.` };
}
