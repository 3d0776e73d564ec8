import {
  defineHotWrite,
  defineRateLimit,
  inTurnOf,
  Refusal,
  type Context,
  type PostRow,
} from '@fanline/platform';
import { isLiveSql, noAccount, requireWriter } from '@fanline/users';
import type { VisiblePost } from '../visibility/rules.ts';
import { checkClientId, checkContent, digestOf, type Content } from './content.ts';
import { postsLock } from './count.ts';
import { postCreated } from './events.ts';
import { showOwnPost } from './own.ts';

const postsPerMinute = defineRateLimit('posts in a minute', 60, (config) => config.POSTS_PER_MINUTE);

const insertPost = defineHotWrite(
  'create-post',
  5,
  `written AS (
    INSERT INTO posts (author_id, id, text, media_ids, client_id)
    SELECT $1::bigint, $2::bigint, $3::text, $4::text[], $5::text WHERE ${isLiveSql('$1')}
    ON CONFLICT (author_id, client_id) WHERE client_id IS NOT NULL DO NOTHING RETURNING id
  ), counted AS (UPDATE post_counts SET count = count + 1 WHERE user_id = $1 AND EXISTS (SELECT 1 FROM written))`,
);

/** Returns the earlier post with the same clientId, if this is a true repeat of it. */
function asRepeat(earlier: PostRow, content: Content): PostRow {
  if (earlier.deletedAt)
    throw new Refusal('CONFLICT', 'This clientId belongs to a deleted post', { field: 'clientId' });
  if ((earlier.firstDigest ?? digestOf(earlier)) !== digestOf(content)) {
    throw new Refusal('CONFLICT', 'This clientId was used for other content', { field: 'clientId' });
  }
  return earlier;
}

/** Stores the post, or gives the earlier one that it repeats. A repeat is not counted against the limit, nor refused by it. */
async function store(context: Context, post: PostRow): Promise<PostRow> {
  const { platform } = context;
  const { authorId, id, text, mediaIds, clientId } = post;
  const repeatedOr = async (refusal: unknown): Promise<PostRow> => {
    const earlier =
      clientId === null ? null : await platform.db.prisma.post.findFirst({ where: { authorId, clientId } });
    if (!earlier) throw refusal;
    return asRepeat(earlier, post);
  };
  let uncount: () => Promise<unknown>;
  try {
    uncount = await postsPerMinute(context, String(authorId));
  } catch (refusal) {
    return repeatedOr(refusal);
  }
  const values = [authorId, id, text, mediaIds, clientId];
  const data = { post: String(id) };
  if (await insertPost(platform, { locks: [postsLock(authorId)], values, kind: postCreated, data }))
    return post;
  await uncount();
  return repeatedOr(noAccount());
}

export async function createPost(
  context: Context,
  input: { text: string; mediaIds?: string[] | null; clientId?: string | null },
): Promise<VisiblePost> {
  const { platform } = context;
  const author = await requireWriter(context);
  const content = checkContent({ text: input.text, mediaIds: input.mediaIds ?? [] });
  const clientId = input.clientId == null ? null : checkClientId(input.clientId);
  const post = await inTurnOf(platform, author.id, async () => {
    const key = { authorId: author.id, id: await platform.ids.next() };
    return store(context, {
      ...key,
      ...content,
      clientId,
      firstDigest: null,
      editedAt: null,
      deletedAt: null,
    });
  });
  return showOwnPost(context, post, author);
}
