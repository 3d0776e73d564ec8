// All that the inbox asks about who may see a post.
import type { Context } from '@fanline/platform';
import {
  checkEntries,
  isForEveryone,
  isThreadMuted,
  keyOf,
  loadRows,
  mayReadItsSpace,
  mentionedIds,
  MUTE_RULES,
  type PostKey,
  type VisiblePost,
} from '@fanline/posts';
import type { OpenTopic } from './topic.ts';

/** Someone who has left a space hears no more of their posts in it. */
const RULES = [...MUTE_RULES, { name: 'may read its space', allows: mayReadItsSpace }];

/** Null for each post that is hidden from the owner, or muted. Staff get no more in their inbox than anyone else. */
export async function findPostsFor(
  context: Context,
  ownerId: bigint,
  keys: PostKey[],
): Promise<(VisiblePost | null)[]> {
  const reading = { viewer: { id: ownerId, isStaff: false }, rules: RULES };
  return (await checkEntries(context, reading, keys)).map((entry) => entry?.node ?? null);
}

export const mentionsOwner = ({ post, ownerId }: OpenTopic): boolean =>
  post !== null && mentionedIds(post).includes(ownerId);

/** A block between a reposter and the owner leaves that actor out anyway. */
export const mayBeReposted = ({ post }: OpenTopic): boolean => post !== null && isForEveryone(post);

/** Whether the post is in a thread that the owner has muted, or is another's quote of one. */
export async function isAboutMutedThread(
  context: Context,
  ownerId: bigint,
  post: VisiblePost,
): Promise<boolean> {
  const key = post.authorId === ownerId ? null : keyOf(post.quoteAuthorId, post.quoteId);
  const posts = [post, ...(key ? await loadRows(context, [key]) : [])];
  return (
    await Promise.all(posts.map(async (each) => each && isThreadMuted(context, ownerId, each)))
  ).includes(true);
}
