import { byKeys, columnsOf, defineRowLoader, Prisma, type Context, type Platform } from '@fanline/platform';
import { loadAccount, loadRelationship, type Standing, type Viewer } from '@fanline/users';
import type { Facts, Post, ShownRow } from '../visibility/rules.ts';
import { keyOf, type PostKey } from './key.ts';

const { firstDigest: _digest, version: _version, ...SHOWN_FIELDS } = Prisma.PostScalarFieldEnum;
export const POST_COLUMNS = columnsOf(SHOWN_FIELDS, 'posts');

const loadRow = defineRowLoader(
  byKeys<ShownRow>('read-posts', POST_COLUMNS, 'posts', { author_id: 'bigint', id: 'bigint' }),
  ({ authorId, id }): [bigint, bigint] => [authorId, id],
);

/** The row as it is now, even of a deleted post. For background work. */
export const readPostRow = (platform: Platform, { id, authorId }: PostKey): Promise<ShownRow | null> =>
  loadRow.fresh(platform, [authorId, id]);

/** The post as it is now, for background work. Null if it or its author has been deleted. */
export async function readLivePost(platform: Platform, key: PostKey): Promise<Post | null> {
  const [row, author] = await Promise.all([
    readPostRow(platform, key),
    loadAccount.fresh(platform, key.authorId),
  ]);
  return row?.deletedAt === null && author?.deleted === false ? { ...row, author } : null;
}

/** A post's key, with what its source has loaded on the way. A loaded Post is a candidate too. */
export interface Candidate extends PostKey {
  post?: Post;
  /** Some account's row about the author. */
  standing?: Standing;
}

const loadedIn = (candidate: Candidate): Post | undefined =>
  candidate.post ?? ('author' in candidate ? (candidate as Post) : undefined);

/** Spares a page whose source has loaded everything a promise for each value. */
export const allOf = <Value>(values: (Value | Promise<Value>)[]): Value[] | Promise<Value[]> =>
  values.some((value) => value instanceof Promise) ? Promise.all(values) : (values as Value[]);

async function loadPost(context: Context, { id, authorId }: PostKey): Promise<Post | null> {
  const [row, author] = await Promise.all([loadRow(context, [authorId, id]), loadAccount(context, authorId)]);
  return row && author && { ...row, author };
}

export interface Loaded {
  post: Post;
  facts: Facts;
}

async function withRoot(context: Context, post: Post, facts: Facts, key: PostKey): Promise<Loaded> {
  const [root, relationship, towardsReplier] = await Promise.all([
    loadPost(context, key),
    loadRelationship(context, facts.viewer.id, key.authorId),
    loadRelationship(context, key.authorId, post.authorId),
  ]);
  return { post, facts: { ...facts, root: { post: root, relationship, towardsReplier } } };
}

/** A repost's row gives way to the original, and becomes a fact about it. */
async function asOriginal(context: Context, row: Post, facts: Facts, key: PostKey): Promise<Loaded | null> {
  const [post, relationship, towardsAuthor] = await Promise.all([
    loadPost(context, key),
    loadRelationship(context, facts.viewer.id, key.authorId),
    loadRelationship(context, row.authorId, key.authorId),
  ]);
  const repost = { id: row.id, by: row.author, relationship: facts.relationship, towardsAuthor };
  return post && { post, facts: { ...facts, relationship, repost } };
}

/** Loads the candidates that their source has not, and what the rules need. All loads of one turn share statements. */
export async function loadForRules(
  context: Context,
  viewer: Viewer,
  candidates: Candidate[],
): Promise<(Loaded | null)[]> {
  const standingOf = ({ authorId, standing }: Candidate): Standing | Promise<Standing> =>
    viewer.id !== null && standing?.userId === viewer.id
      ? standing
      : loadRelationship(context, viewer.id, authorId);
  const [posts, relationships] = await Promise.all([
    allOf(candidates.map((candidate) => loadedIn(candidate) ?? loadPost(context, candidate))),
    allOf(candidates.map(standingOf)),
  ]);
  const now = Date.now();
  return allOf(
    relationships.map((relationship, index) => {
      const post = posts[index];
      if (!post) return null;
      const facts = { viewer, relationship, now };
      const original = keyOf(post.repostAuthorId, post.repostId);
      if (original) return asOriginal(context, post, facts, original);
      const root = keyOf(post.rootAuthorId, post.rootId);
      return root ? withRoot(context, post, facts, root) : { post, facts };
    }),
  );
}
