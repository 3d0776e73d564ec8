// What the mutations on a post share.
import { Refusal, type Context } from '@fanline/platform';
import { requireWriter, viewerOf } from '@fanline/users';
import { hydrate, type HydratedPost } from '../hydration/facts.ts';
import { parsePostId, type PostKey } from '../hydration/key.ts';
import { loadStored } from '../hydration/load.ts';
import { findPostByKey } from '../pipeline/check.ts';
import { DOING, type Action, type Condition } from '../policy/doing.ts';
import { firstBroken, needsOf, type Rule } from '../policy/rule.ts';
import { ifVisible, SEEING, type VisiblePost } from '../policy/seeing.ts';

/** `field` names the argument, where a mutation has several posts. */
export const noSuchPost = (field?: string): Refusal =>
  field
    ? new Refusal('NOT_FOUND', `${field} names no post`, { field })
    : new Refusal('NOT_FOUND', 'No such post');

/** Whoever may see them, and deleted ones too, with the facts that the policy needs about the caller. */
export async function loadForPolicy(
  context: Context,
  candidates: PostKey[],
  more: Rule[] = [],
): Promise<(HydratedPost | null)[]> {
  const stored = await loadStored(context, (await viewerOf(context)).id, candidates);
  const posts = stored.map((post) => (post?.repostId === null ? post : null));
  await hydrate(
    context,
    posts.filter((post) => post !== null),
    needsOf([...SEEING, ...more]),
  );
  return posts;
}

/** The post, if the policy lets the caller do this with it. A refusal gives its reason only to one who can see the post. */
export async function requireAllowed(
  context: Context,
  action: Action,
  candidate: PostKey | null,
  field?: string,
): Promise<HydratedPost> {
  const viewer = await viewerOf(context);
  const [post] = candidate ? await loadForPolicy(context, [candidate], DOING[action]) : [];
  if (!post) throw noSuchPost(field);
  const broken = firstBroken<Condition>(DOING[action], post, viewer);
  if (!broken) return post;
  throw broken.refusal && ifVisible(post, viewer)
    ? new Refusal('FORBIDDEN', broken.refusal)
    : noSuchPost(field);
}

/** As `requireAllowed`, for a mutation that answers with the post. */
export async function requirePostTo(
  context: Context,
  action: Action,
  candidate: PostKey | null,
): Promise<VisiblePost> {
  const post = ifVisible(await requireAllowed(context, action, candidate), await viewerOf(context));
  if (!post) throw noSuchPost();
  return post;
}

/** The value of an `UndoPayload`. */
export interface Undone {
  postId: string;
  post: VisiblePost | null;
}

/** Takes back something that the caller did to a post. It works whether or not the caller may still see the post. */
export async function undoOnPost(
  context: Context,
  postId: string,
  undo: (userId: bigint, post: PostKey) => Promise<unknown>,
): Promise<Undone> {
  const { id: userId } = await requireWriter(context);
  const key = parsePostId(postId);
  if (!key) throw noSuchPost();
  await undo(userId, key);
  return { postId, post: await findPostByKey(context, key) };
}
