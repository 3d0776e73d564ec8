// Runs the home feed's own rules on each entry that a post could have there, and puts the result into words.
import { isPending, type Context, type Platform } from '@fanline/platform';
import { entriesBy, entriesIn, noSuchPost, parsePostId, readPostRow, whyLeftOut } from '@fanline/posts';
import type { PostKey } from '@fanline/posts';
import { findAccountByPublicId, loadAccount, noSuchAccount, requireStaff } from '@fanline/users';
import { followedBy, homeOf, OWN_OR_FOLLOWED } from '../home/rules.ts';
import { fanOut } from '../timelines/fan-out.ts';

export interface FeedExplanation {
  shown: boolean;
  rule: string;
  message: string;
}

/** By the name of a rule, what it means that the rule has left an entry out. */
const CAUSES: Record<string, string> = {
  'not deleted': 'it or its author has been deleted',
  'author not suspended': 'its author is suspended',
  'no block': 'a block stands between the author and this account, or the author of its thread',
  'in the audience': 'this account is not in its audience, or does not follow its private author',
  'thread visible': 'it is a reply in a thread that this account may not see',
  'repost holds': 'it is not public, or the reposter is suspended or has a block with the author',
  'no reply': 'it is a reply, and feeds have none',
  'own or followed': 'this account follows neither its author nor anyone who has reposted it',
  'not muted': 'this account has muted its author or the reposter',
  'quotes nobody muted': 'it quotes an account that this account has muted',
  'no muted word': 'it, or a post that it quotes, has a word that this account has muted',
};

async function wayOf({ db }: Platform, readerId: bigint, { id, authorId }: PostKey): Promise<string> {
  if (authorId === readerId) return "it is the account's own, so it is pulled at each read";
  if (await isPending(db, fanOut.kinds, authorId, { post: String(id) }))
    return 'it is still waiting in the outbox, so a page may lack it for now';
  const pulled = await db.prisma.pullAuthor.findUnique({ where: { authorId } });
  return pulled && pulled.postId >= id
    ? 'it is pulled when a follower reads'
    : "it is pushed to followers' timelines";
}

/** The reposts by the reader and by those whom the reader follows. */
async function repostsOf(context: Context, readerId: bigint, post: PostKey): Promise<PostKey[]> {
  const own = await entriesBy(context, readerId, post);
  return [...own, ...(await entriesIn(context, followedBy(readerId), post, () => true))];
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
  const judge = async (entry: PostKey) => ({ entry, against: await whyLeftOut(context, home, entry) });
  const own = await judge(post);
  // Only a post that is left out for want of a follow can still come in as a repost.
  const reposts = own.against === OWN_OR_FOLLOWED.name ? await repostsOf(context, reader.id, post) : [];
  const verdicts = await Promise.all(reposts.map(judge));
  const { entry, against } = verdicts.find((verdict) => verdict.against === null) ?? verdicts[0] ?? own;

  const asRepost =
    entry === post ? '' : ` as a repost by @${(await loadAccount(context, entry.authorId))?.handle}`;
  const way = await wayOf(context.platform, reader.id, entry);
  if (against === null)
    return {
      shown: true,
      rule: OWN_OR_FOLLOWED.name,
      message: `The post is in the feed${asRepost}, and ${way}.`,
    };
  const cause = CAUSES[against] ?? `the rule "${against}" leaves it out`;
  return {
    shown: false,
    rule: against,
    message: `The post is not in the feed${asRepost}, because ${cause}.`,
  };
}
