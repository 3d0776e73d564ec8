// All that the inbox asks about who may see a post.
import type { Context } from '@fanline/platform';
import { MUTE_RULES } from '@fanline/feed';
import { allowsRepost, checkEntries, mentionedIds, type PostKey, type VisiblePost } from '@fanline/posts';
import { loadRelationship } from '@fanline/users';
import type { OpenTopic } from './topic.ts';

/** Null if the post is hidden from the owner, or muted. Staff get no more in their inbox than anyone else. */
export async function findPostFor(
  context: Context,
  ownerId: bigint,
  key: PostKey,
): Promise<VisiblePost | null> {
  const [entry] = await checkEntries(
    context,
    { viewer: { id: ownerId, isStaff: false }, rules: MUTE_RULES },
    [key],
  );
  return entry?.node ?? null;
}

export const mentionsOwner = ({ post, ownerId }: OpenTopic): boolean =>
  post !== null && mentionedIds(post).includes(ownerId);

export const repostHolds = async (
  context: Context,
  { post, ownerId }: OpenTopic,
  actorId: bigint,
): Promise<boolean> => post !== null && allowsRepost(post, await loadRelationship(context, actorId, ownerId));
