import type { Context, PostRow } from '@fanline/platform';
import { canSeeContent, canSeeProfile, FOLLOWING, isBlockedEitherWay, isSelfOrStaff } from '@fanline/users';
import type { Account, Standing, Viewer } from '@fanline/users';
import { CLOSE_FRIENDS, FOLLOWERS, PUBLIC } from './audience.ts';

/** What reads need of a post's row. The rest only serves writes. */
export type ShownRow = Omit<PostRow, 'firstDigest' | 'version'>;

/** A post as it is loaded, before any rule has run. No resolver can return one. */
export interface Post extends ShownRow {
  author: Account;
}

declare const passedRules: unique symbol;

/** What the resolvers of `Post` get. Only `canSeePost` makes one, so the type checker finds any way around it. */
export type VisiblePost = Post & { readonly [passedRules]: true };

/** The repost through which a post has come into a list. */
export interface Repost {
  /** Of its row among the reposter's posts. */
  id: bigint;
  by: Account;
  /** The viewer's own row about the reposter. */
  relationship: Standing;
  /** The reposter's row about the post's author. */
  towardsAuthor: Standing;
}

/** Everything that a rule may read besides the post. It is loaded first, so that rules are synchronous. */
export interface Facts {
  viewer: Viewer;
  /** The viewer's own row about the author. */
  relationship: Standing;
  now: number;
  /** For a reply: the post that began its thread, with the viewer's row about that one's author. */
  root?: { post: Post | null; relationship: Standing };
  repost?: Repost;
}

/** A further condition of one list. It can leave a post out, and can never let in one that `canSeePost` hides. */
export interface Rule<Loaded = unknown> {
  name: string;
  /** Loads what only this rule needs, for a post that has passed the rules before it. */
  load?(context: Context, post: VisiblePost, facts: Facts): Promise<Loaded> | undefined;
  allows(post: VisiblePost, facts: Facts, loaded?: Loaded): boolean;
}

export const isReply = (post: ShownRow): boolean => post.replyToId !== null;

/** Only such a post can be reposted, or be on a tag's page. */
export const isForEveryone = (post: Post): boolean =>
  post.audience === PUBLIC && !post.author.isPrivate && !isReply(post);

function isInAudience({ audience, author }: Post, { state, closeFriendOf }: Standing): boolean {
  if (state !== FOLLOWING) return audience === PUBLIC && !author.isPrivate;
  return audience === PUBLIC || audience === FOLLOWERS || (audience === CLOSE_FRIENDS && closeFriendOf);
}

function canSeeReply(post: Post, { viewer, relationship, now, root }: Facts): boolean {
  if (!root?.post || !canSeePost(root.post, { viewer, relationship: root.relationship, now })) return false;
  return !post.author.isPrivate || relationship.state === FOLLOWING || post.replyToAuthorId === viewer.id;
}

/** Whether a repost still holds, given the reposter's row about the post's author. */
export const allowsRepost = (post: Post, towardsAuthor: Standing): boolean =>
  isForEveryone(post) && !isBlockedEitherWay(towardsAuthor);

const canSeeAsRepost = (post: Post, viewer: Viewer, { by, relationship, towardsAuthor }: Repost): boolean =>
  allowsRepost(post, towardsAuthor) && canSeeContent(viewer, by, relationship);

export function canSeePost(post: Post, facts: Facts): post is VisiblePost {
  const { viewer, relationship, repost } = facts;
  if (post.deletedAt !== null || post.repostId !== null || !canSeeProfile(viewer, post.author)) return false;
  if (repost && !canSeeAsRepost(post, viewer, repost)) return false;
  if (isSelfOrStaff(viewer, post.author)) return true;
  if (isBlockedEitherWay(relationship)) return false;
  return isReply(post) ? canSeeReply(post, facts) : isInAudience(post, relationship);
}
