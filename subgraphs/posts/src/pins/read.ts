import { defineRead, type Context } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import type { PostKey } from '../hydration/key.ts';
import { isReply } from '../hydration/post.ts';
import { FEED_MUTE_RULES } from '../muted-words/rule.ts';
import { checkEntries } from '../pipeline/check.ts';
import { isForSpace } from '../policy/audience.ts';
import { hasExpired } from '../policy/expiry.ts';
import { isListedIn } from '../policy/placement.ts';
import type { Rule } from '../policy/rule.ts';
import type { VisiblePost } from '../policy/seeing.ts';

export const MOST_PINS = 5;

/** A space or a profile, with the posts that can be pinned there. */
export interface Board {
  ownerId: bigint;
  takes: Rule;
}

export const inSpace = (ownerId: bigint): Board => ({
  ownerId,
  takes: {
    name: 'one that the space lists',
    allows: (post) => isListedIn(post, ownerId) && !hasExpired(post, post.now),
  },
});

export const onProfile = (ownerId: bigint): Board => ({
  ownerId,
  takes: {
    name: "one of the caller's own, and no reply or SPACE post",
    allows: (post) => post.authorId === ownerId && !isReply(post) && !isForSpace(post),
  },
});

export const readPins = defineRead<PostKey>({
  name: 'read-pins',
  types: { ownerId: 'bigint' },
  text: 'SELECT post_id AS id, author_id AS "authorId" FROM pins WHERE owner_id = :ownerId ORDER BY created_at DESC, post_id DESC',
  ofEach: true,
  mostCalls: 100,
  isShort: true,
});

/** Latest pin first. */
export async function pinnedOn(
  context: Context,
  { ownerId, takes }: Board,
  rules: Rule[] = [],
): Promise<VisiblePost[]> {
  const [viewer, keys] = await Promise.all([viewerOf(context), readPins(context.platform.db, { ownerId })]);
  const entries = await checkEntries(context, { viewer, rules: [takes, ...rules] }, keys);
  return entries.filter((entry) => entry !== null).map(({ node }) => node);
}

export const pinnedInSpace = (context: Context, spaceId: bigint): Promise<VisiblePost[]> =>
  pinnedOn(context, inSpace(spaceId), FEED_MUTE_RULES);
