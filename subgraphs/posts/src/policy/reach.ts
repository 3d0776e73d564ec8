// Says who may see a post in one word, for a backend that announces posts.
import type { Context } from '@fanline/platform';
import { hydrate, type HydratedPost } from '../hydration/facts.ts';
import type { PostKey } from '../hydration/key.ts';
import { loadStored } from '../hydration/load.ts';
import { AUDIENCES, isForSpace, ONLY_ME, PUBLIC, reachOf, SPACE, type Audience } from './audience.ts';
import { firstBroken, needsOf } from './rule.ts';
import { NOT_DELETED, rootOf, SEEING, THREAD_VISIBLE } from './seeing.ts';

const STRANGER = { id: null, isStaff: false };

/** The rules that hide a post whatever its audience. */
const HIDING = SEEING.filter(
  ({ name }) => ![THREAD_VISIBLE.name, 'may read its space', 'in the audience'].includes(name),
);

function audienceOf(post: HydratedPost): number {
  const root = rootOf(post);
  if (firstBroken(HIDING, post, STRANGER) || firstBroken(HIDING, root, STRANGER)) return ONLY_ME;
  if (isForSpace(post)) return SPACE;
  const narrowest = Math.max(reachOf(post), reachOf(root), post.threadAudience ?? PUBLIC);
  return narrowest === PUBLIC && firstBroken(SEEING, post, STRANGER) ? ONLY_ME : narrowest;
}

export interface Reach {
  kind: string;
  /** PUBLIC only if the policy shows the post to someone who is signed out. Null for a deleted post. */
  audience: Audience | null;
}

/** Null if the key names no row. */
export async function loadReach(context: Context, key: PostKey): Promise<Reach | null> {
  const [post] = await loadStored(context, null, [key]);
  if (!post) return null;
  if (!NOT_DELETED.allows(post, STRANGER)) return { kind: post.kind, audience: null };
  await hydrate(context, [post], needsOf(SEEING));
  return { kind: post.kind, audience: AUDIENCES[audienceOf(post)] as Audience };
}
