import {
  defineRateLimit,
  Refusal,
  write,
  type Context,
  type Lane,
  type Platform,
  type Post as StoredPost,
} from '@fanline/platform';
import { loadFollowerCount, requireNotDeleted, requireWriter } from '@fanline/users';
import { checkClientId, checkContent, digestOf, type Content } from './content.ts';
import { addToPostCount } from './count.ts';
import { postCreated } from './events.ts';
import type { Post } from './post.ts';

const postsPerMinute = defineRateLimit('posts in a minute', 60, (config) => config.POSTS_PER_MINUTE);

/** An author at the threshold costs one write, so only those from a tenth of it up to it are large. */
async function laneOf(platform: Platform, authorId: bigint): Promise<Lane> {
  const followers = await loadFollowerCount.fresh(platform, authorId);
  const threshold = platform.config.FANOUT_THRESHOLD;
  return followers >= threshold / 10 && followers < threshold ? 'large' : 'posts';
}

function asRepeat(earlier: StoredPost, content: Content): StoredPost {
  if (earlier.deletedAt)
    throw new Refusal('CONFLICT', 'This clientId belongs to a deleted post', { field: 'clientId' });
  if ((earlier.firstDigest ?? digestOf(earlier)) !== digestOf(content)) {
    throw new Refusal('CONFLICT', 'This clientId was used for other content', { field: 'clientId' });
  }
  return earlier;
}

export async function createPost(
  context: Context,
  input: { text: string; mediaIds?: string[] | null; clientId?: string | null },
): Promise<Post> {
  const { platform } = context;
  const author = await requireWriter(context);
  const content = checkContent({ text: input.text, mediaIds: input.mediaIds ?? [] });
  const clientId = input.clientId == null ? null : checkClientId(input.clientId);
  const authorId = author.id;
  const [id, lane] = await Promise.all([platform.ids.next(), laneOf(platform, authorId)]);

  const post = await write(platform, async (tx, emit) => {
    await addToPostCount(tx, authorId, 1);
    const earlier = clientId === null ? null : await tx.post.findFirst({ where: { authorId, clientId } });
    if (earlier) {
      await addToPostCount(tx, authorId, -1);
      return asRepeat(earlier, content);
    }
    await requireNotDeleted(tx, authorId);
    // Counted here, so that repeats, even simultaneous ones, count once.
    await postsPerMinute(platform, String(authorId));
    emit(postCreated, authorId, { post: String(id) }, lane);
    return tx.post.create({ data: { authorId, id, ...content, clientId } });
  });
  return { ...post, author };
}
