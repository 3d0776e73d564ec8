// What the check is asked about a post.
import type { Context } from '@fanline/platform';
import { publicSpaceId, runCheck, type Verdict } from '@fanline/users';
import { keyOf, publicPostId, type PostKey } from '../hydration/key.ts';
import { AUDIENCES } from '../policy/audience.ts';
import { contentOfPost } from './content.ts';
import type { Content } from './digest.ts';

const publicIdOf = (key: PostKey | null): string | null => key && publicPostId(key);

/** `stored` is the post that an edit changes. A reply has the audience of its thread. */
export function checkPost(
  context: Context,
  post: Content & { threadAudience: number | null },
  stored: PostKey | null,
): Promise<Verdict> {
  const input = Object.assign(contentOfPost(post), {
    audience: AUDIENCES[post.threadAudience ?? post.audience],
    replyToId: publicIdOf(keyOf(post.replyToAuthorId, post.replyToId)),
    quoteId: publicIdOf(keyOf(post.quoteAuthorId, post.quoteId)),
    spaceIds: post.spaceIds.map(publicSpaceId),
  });
  return runCheck(context, { type: stored ? 'edit' : 'post', id: publicIdOf(stored), input });
}
