import { byKeys, columnsOf, defineRowLoader, Prisma, type Context } from '@fanline/platform';
import { loadAccount, loadRelationship, type Standing, type Viewer } from '@fanline/users';
import type { Facts, Post, ShownRow } from '../visibility/rules.ts';
import type { PostKey } from './key.ts';

const { clientId: _clientId, firstDigest: _digest, ...SHOWN_FIELDS } = Prisma.PostScalarFieldEnum;
export const POST_COLUMNS = columnsOf(SHOWN_FIELDS, 'posts');

const loadRow = defineRowLoader(
  byKeys<ShownRow>('read-posts', POST_COLUMNS, 'posts', { author_id: 'bigint', id: 'bigint' }),
  ({ authorId, id }): [bigint, bigint] => [authorId, id],
);

/** A post as a source may give it, with what it has loaded on the way. */
export interface Candidate extends Post {
  /** Some account's row about the author. */
  standing?: Standing;
}

const isLoaded = (candidate: PostKey): candidate is Candidate => 'author' in candidate;

async function loadPost(context: Context, { id, authorId }: PostKey): Promise<Post | null> {
  const [row, author] = await Promise.all([loadRow(context, [authorId, id]), loadAccount(context, authorId)]);
  return row && author && { ...row, author };
}

/** Loads the candidates that their source has not, and what the rules need. All loads of one turn share statements. */
export async function loadForRules(
  context: Context,
  viewer: Viewer,
  candidates: (PostKey | Candidate)[],
): Promise<{ post: Post | null; facts: Facts }[]> {
  const standingOf = ({
    authorId,
    standing,
  }: PostKey & Pick<Candidate, 'standing'>): Standing | Promise<Standing> =>
    viewer.id !== null && standing?.userId === viewer.id
      ? standing
      : loadRelationship(context, viewer.id, authorId);
  const [posts, relationships] = await Promise.all([
    candidates.every(isLoaded) ? candidates : Promise.all(candidates.map((key) => loadPost(context, key))),
    Promise.all(candidates.map(standingOf)),
  ]);
  const now = Date.now();
  return relationships.map((relationship, index) => ({
    post: posts[index] ?? null,
    facts: { viewer, relationship, now },
  }));
}
