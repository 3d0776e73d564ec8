// The marker is a place in time and not a post, so it stays when its post is deleted or hidden.
import { badCursor, defineGate, defineOwnRead, timeOfId } from '@fanline/platform';
import type { Context, Statement } from '@fanline/platform';
import { asOwner, defineErasure, keyInText, parsePostCursor, postCursor, type PostKey } from '@fanline/posts';

/** The previous release would leave an erased account's marker behind. */
export const markerGate = defineGate('Marking the feed as read');

/** How far the clock of the process that made a post may be ahead of this one. */
const MOST_SKEW_MS = 60_000;

/** A marker never moves back, so one in the future would count every post until then as read. */
export const isInFuture = ({ id }: PostKey): boolean => timeOfId(id).getTime() > Date.now() + MOST_SKEW_MS;

const raise: Statement<never> = {
  name: 'raise-feed-marker',
  text: `INSERT INTO feed_markers (user_id, post_id, author_id) VALUES ($1, $2, $3)
    ON CONFLICT (user_id) DO UPDATE SET post_id = excluded.post_id, author_id = excluded.author_id
    WHERE (excluded.post_id, excluded.author_id) > (feed_markers.post_id, feed_markers.author_id)`,
};

const remove: Statement<never> = { text: 'DELETE FROM feed_markers WHERE user_id = $1' };

const readKey = defineOwnRead<string>({
  name: 'read-feed-marker',
  types: { userId: 'bigint' },
  text: `SELECT author_id::text || ':' || post_id::text FROM feed_markers WHERE user_id = :userId`,
});

export async function readMarker({ platform }: Context, userId: bigint): Promise<string | null> {
  const key = await readKey(platform.db, { userId });
  return key ? postCursor(keyInText(key)) : null;
}

export async function markFeedRead(context: Context, upTo: string): Promise<string | null> {
  const id = await asOwner(context, async (tx, userId) => {
    const key = parsePostCursor(upTo, 'upTo');
    if (isInFuture(key)) throw badCursor('upTo');
    await markerGate(tx);
    await tx.query(raise, userId, key.id, key.authorId);
    return userId;
  });
  return readMarker(context, id);
}

export const eraseMarker = defineErasure('feed-marker', async (tx, userId) => {
  await tx.query(remove, userId);
});
