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

/** A post's key, with what its source has loaded on the way. A loaded Post is a candidate too. */
export interface Candidate extends PostKey {
  post?: Post;
  /** Some account's row about the author. */
  standing?: Standing;
}

const loadedIn = (candidate: Candidate): Post | undefined =>
  candidate.post ?? ('author' in candidate ? (candidate as Post) : undefined);

/** Spares a page whose source has loaded everything a promise for each value. */
const allOf = <Value>(values: (Value | Promise<Value>)[]): Value[] | Promise<Value[]> =>
  values.some((value) => value instanceof Promise) ? Promise.all(values) : (values as Value[]);

async function loadPost(context: Context, { id, authorId }: PostKey): Promise<Post | null> {
  const [row, author] = await Promise.all([loadRow(context, [authorId, id]), loadAccount(context, authorId)]);
  return row && author && { ...row, author };
}

/** Loads the candidates that their source has not, and what the rules need. All loads of one turn share statements. */
export async function loadForRules(
  context: Context,
  viewer: Viewer,
  candidates: Candidate[],
): Promise<{ post: Post | null; facts: Facts }[]> {
  const standingOf = ({ authorId, standing }: Candidate): Standing | Promise<Standing> =>
    viewer.id !== null && standing?.userId === viewer.id
      ? standing
      : loadRelationship(context, viewer.id, authorId);
  const [posts, relationships] = await Promise.all([
    allOf(candidates.map((candidate) => loadedIn(candidate) ?? loadPost(context, candidate))),
    allOf(candidates.map(standingOf)),
  ]);
  const now = Date.now();
  return relationships.map((relationship, index) => ({
    post: posts[index] ?? null,
    facts: { viewer, relationship, now },
  }));
}
