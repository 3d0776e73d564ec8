import { byKeys, columnsOf, defineRowLoader, Prisma, type Context, type PostRow } from '@fanline/platform';
import { loadAccount, loadRelationship, type Viewer } from '@fanline/users';
import type { Facts, Post } from '../visibility/rules.ts';
import type { PostKey } from './key.ts';

export const POST_COLUMNS = columnsOf(Prisma.PostScalarFieldEnum, 'posts');

const loadRow = defineRowLoader(
  byKeys<PostRow>('read-posts', POST_COLUMNS, 'posts', { author_id: 'bigint', id: 'bigint' }),
  ({ authorId, id }): [bigint, bigint] => [authorId, id],
);

async function loadPost(context: Context, { id, authorId }: PostKey): Promise<Post | null> {
  const [row, author] = await Promise.all([loadRow(context, [authorId, id]), loadAccount(context, authorId)]);
  return row && author && { ...row, author };
}

/** Loads a candidate, unless its source has, and what the rules need for it. All loads of one turn share statements. */
export async function loadForRules(
  context: Context,
  viewer: Viewer,
  candidate: PostKey | Post,
): Promise<{ post: Post | null; facts: Facts }> {
  const loading = loadRelationship(context, viewer.id, candidate.authorId);
  const [post, relationship] =
    'author' in candidate
      ? [candidate, await loading]
      : await Promise.all([loadPost(context, candidate), loading]);
  return { post, facts: { viewer, relationship, now: Date.now() } };
}
