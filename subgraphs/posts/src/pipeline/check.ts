// Takes candidates through hydration and the policy. Every post that reaches a caller has come through here, or is linked
// to one that has.
import type { Context } from '@fanline/platform';
import { viewerOf, type Account, type Viewer } from '@fanline/users';
import { hydrate, type HydratedPost, type Need } from '../hydration/facts.ts';
import { parsePostId, type PostKey } from '../hydration/key.ts';
import { loadEntries } from '../hydration/load.ts';
import { firstBroken, needsOf, type Rule } from '../policy/rule.ts';
import { NOT_DELETED, SEEING, type VisiblePost } from '../policy/seeing.ts';

/** A post's place in a list. `key` is the post's own, unless it is there as a repost. */
export interface Entry {
  key: PostKey;
  node: VisiblePost;
  repostedBy: Account | null;
}

/** Whom posts are checked for. A list's own rules can leave a post out, and can never let in one that the policy hides. */
export interface Reading {
  viewer: Viewer;
  rules?: Rule[];
  /** The facts of these are loaded only for the posts that have passed all the other rules. */
  costlyRules?: Rule[];
}

/** For each candidate, its post or the first rule that leaves it out. `more` is loaded together with the rules' facts. */
export async function judge(
  context: Context,
  { viewer, rules = [], costlyRules = [] }: Reading,
  candidates: PostKey[],
  more: Need[] = [],
): Promise<(VisiblePost | Rule)[]> {
  let verdicts = (await loadEntries(context, viewer.id, candidates)).map((post) => post ?? NOT_DELETED);
  const apply = async (some: Rule[], needs: Need[]): Promise<void> => {
    await hydrate(context, verdicts.filter(isPost), [...needsOf(some), ...needs]);
    verdicts = await context.budget.meter.map(
      verdicts,
      (post) => (isPost(post) && firstBroken(some, post, viewer)) || post,
    );
  };
  await apply([...SEEING, ...rules], more);
  if (costlyRules.length > 0) await apply(costlyRules, []);
  return verdicts as (VisiblePost | Rule)[];
}

export const isPost = <Post extends HydratedPost>(verdict: Post | Rule): verdict is Post =>
  'facts' in verdict;

/** As `judge`, with null for each candidate that is left out. */
export const checkEntries = async (
  context: Context,
  reading: Reading,
  candidates: PostKey[],
  more?: Need[],
): Promise<(Entry | null)[]> =>
  (await judge(context, reading, candidates, more)).map((node, at) =>
    isPost(node) ? { key: candidates[at] as PostKey, node, repostedBy: node.repost?.by ?? null } : null,
  );

/** Null unless the caller may see the post. The key of a repost's row names no post. */
export async function findPostByKey(context: Context, key: PostKey | null): Promise<VisiblePost | null> {
  const [entry] = key ? await checkEntries(context, { viewer: await viewerOf(context) }, [key]) : [];
  return entry && !entry.repostedBy ? entry.node : null;
}

export const findPost = (context: Context, publicId: string): Promise<VisiblePost | null> =>
  findPostByKey(context, parsePostId(publicId));
