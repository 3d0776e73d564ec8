// The type POSTED: an item for each follower whose bell was on when a post was written.
import { timeOfId, type Context, type Event } from '@fanline/platform';
import { loadRows, postCreated, postReleased, type PostChange } from '@fanline/posts';
import { readBells } from '@fanline/users';
import { mentionsOwner } from './posts.ts';
import { loadSettings } from './preferences.ts';
import { on, type Description, type Portion } from './topic.ts';

const isForFollowers = ({ parent, isSpacePost, backdated }: PostChange): boolean =>
  !parent && !isSpacePost && !backdated;

/** A position is the time of the post, which a deferred event would lose, and the id of the last follower. */
async function toBells(
  { userId, data, createdAt, position }: Event<PostChange>,
  context: Context,
  limit: number,
  writtenAt: Date,
): Promise<Portion> {
  const [writtenMs, afterId = ''] = (position ?? `${writtenAt.getTime()}:0`).split(':');
  const postId = BigInt(data.post);
  const [[post], bells] = await Promise.all([
    loadRows(context, [{ authorId: userId, id: postId }]),
    readBells(context.platform.db, { userId, afterId: BigInt(afterId), limit }),
  ]);
  // Only a deletion is final. A post that is hidden in any other way may show later.
  if (!post || post.deletedAt) return { actions: [], next: null };
  const last = bells[limit - 1];
  return {
    actions: bells
      .filter(({ since }) => since.getTime() <= Number(writtenMs))
      .map(({ followerId }) => ({
        ownerId: followerId,
        actorId: userId,
        accountId: userId,
        postId,
        at: createdAt,
      })),
    next: last ? `${writtenMs}:${last.followerId}` : null,
  };
}

export const POSTED: Description = {
  from: [
    on(postCreated, (event, context, limit) =>
      event.data.bells && isForFollowers(event.data) ? toBells(event, context, limit, event.createdAt) : [],
    ),
    on(postReleased, (event, context, limit) =>
      !event.data.edited && isForFollowers(event.data)
        ? toBells(event, context, limit, timeOfId(BigInt(event.data.post)))
        : [],
    ),
  ],
  // Those whom it quotes or mentions have that item instead, unless they have turned it off. An edit can change whom it mentions.
  async holds(context, topic) {
    const instead =
      topic.post?.quoteAuthorId === topic.ownerId ? 'QUOTED' : mentionsOwner(topic) && 'MENTIONED';
    const settings = instead ? await loadSettings(context, topic.ownerId) : null;
    return !instead || Boolean(settings?.some(({ type, from }) => type === instead && from === 'NOBODY'));
  },
};
