import { byPairs, definePairLoader, timeOfId, type Context } from '@fanline/platform';
import { isContentVisible, loadAccount, type Media, type Profile } from '@fanline/users';
import { parsePostId, publicPostId, type PostKey } from './key.ts';

export interface PostRow extends PostKey {
  text: string;
  mediaIds: string[] | null;
  editedAt: Date | null;
}

export interface Post extends PostRow {
  author: Profile;
}

// Most posts have no media, and a null costs less to parse than an empty array.
export const POST_COLUMNS = `id, author_id AS "authorId", text, nullif(media_ids, '{}') AS "mediaIds", edited_at AS "editedAt"`;

const loadRow = definePairLoader(
  byPairs<PostRow & { deleted: boolean }>(
    'read-posts',
    `${POST_COLUMNS}, deleted_at IS NOT NULL AS deleted`,
    'posts',
    ['author_id', 'id'],
  ),
  (row) => [row.authorId, row.id],
);

/** With no check of who is asking. */
export async function loadPost(context: Context, { id, authorId }: PostKey): Promise<Post | null> {
  const [row, author] = await Promise.all([loadRow(context, [authorId, id]), loadAccount(context, authorId)]);
  return row && author && !row.deleted ? { ...row, author } : null;
}

export async function findVisiblePost(context: Context, publicId: string): Promise<Post | null> {
  const key = parsePostId(publicId);
  const post = key && (await loadPost(context, key));
  return post && (await isContentVisible(context, post.author)) ? post : null;
}

/** Resolvers for the fields that the feed provides too. */
export const postFields = {
  __resolveReference: ({ id }: { id: string }, context: Context): Promise<Post | null> =>
    findVisiblePost(context, id),
  id: (post: Post): string => publicPostId(post),
  media: ({ mediaIds }: Post): Media[] => mediaIds?.map((mediaId) => ({ mediaId })) ?? [],
  createdAt: ({ id }: Post): Date => timeOfId(id),
};
