import { defineRateLimit, Refusal, write, type Context, type PostRow } from '@fanline/platform';
import { requireNotDeleted, requireWriter } from '@fanline/users';
import type { VisiblePost } from '../visibility/rules.ts';
import { checkClientId, checkContent, digestOf, type Content } from './content.ts';
import { addToPostCount } from './count.ts';
import { postCreated } from './events.ts';
import { showOwnPost } from './own.ts';

const postsPerMinute = defineRateLimit('posts in a minute', 60, (config) => config.POSTS_PER_MINUTE);

/** Returns the earlier post with the same clientId, if this is a true repeat of it. */
function asRepeat(earlier: PostRow, content: Content): PostRow {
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
): Promise<VisiblePost> {
  const { platform } = context;
  const author = await requireWriter(context);
  const content = checkContent({ text: input.text, mediaIds: input.mediaIds ?? [] });
  const clientId = input.clientId == null ? null : checkClientId(input.clientId);
  const authorId = author.id;
  const id = await platform.ids.next();

  const post = await write(platform, async (tx, emit) => {
    await addToPostCount(tx, authorId, 1);
    const earlier =
      clientId === null ? null : await tx.prisma.post.findFirst({ where: { authorId, clientId } });
    if (earlier) {
      await addToPostCount(tx, authorId, -1);
      return asRepeat(earlier, content);
    }
    await requireNotDeleted(tx, authorId);
    // Counted here, so that repeats, even simultaneous ones, count once.
    await postsPerMinute(context, String(authorId));
    emit(postCreated, authorId, { post: String(id) });
    return tx.prisma.post.create({ data: { authorId, id, ...content, clientId } });
  });
  return showOwnPost(context, post, author);
}
