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

/** For a reply: the post that began its thread. */
export interface Root {
  post: Post | null;
  /** The viewer's own row about its author. */
  relationship: Standing;
  /** Its author's row about the reply's author. */
  towardsReplier: Standing;
}

/** Everything that a rule may read besides the post. It is loaded first, so that rules are synchronous. */
export interface Facts {
  viewer: Viewer;
  /** The viewer's own row about the author. */
  relationship: Standing;
  now: number;
  root?: Root;
  repost?: Repost;
}

/** A further condition of one list. It can leave a post out, and can never let in one that `canSeePost` hides. */
export interface Rule<Loaded = unknown> {
  name: string;
  /** Loads what only this rule needs, for a post that has passed the rules before it. What is at hand needs no promise. */
  load?(context: Context, post: VisiblePost, facts: Facts): Loaded | Promise<Loaded> | undefined;
  allows(post: VisiblePost, facts: Facts, loaded?: Loaded): boolean;
}

/** The parts of `canSeePost`. Like rules, they are named for what must hold. */
export type PostRefusal =
  'not deleted' | 'author not suspended' | 'repost holds' | 'no block' | 'thread visible' | 'in the audience';

export const isReply = (post: ShownRow): boolean => post.replyToId !== null;

/** Only such a post can be reposted, or be on a tag's page. */
export const isForEveryone = (post: Post): boolean =>
  post.audience === PUBLIC && !post.author.isPrivate && !isReply(post);

/** Who can see a post that is no reply. A private account's PUBLIC is its followers. */
export const reachOf = ({ audience, author }: Post): number =>
  Math.max(audience, author.isPrivate ? FOLLOWERS : PUBLIC);

export const reachSql = (audience: string, isPrivate: string): string =>
  `greatest(${audience}, CASE WHEN ${isPrivate} THEN ${FOLLOWERS} END)`;

/** The narrowest of an author's audiences that another account is in, given its row about the author. It is in the wider ones too. */
export const narrowestAudienceOf = ({ state, closeFriendOf }: Standing): number =>
  state !== FOLLOWING ? PUBLIC : closeFriendOf ? CLOSE_FRIENDS : FOLLOWERS;

function refusalOfReply(post: Post, { viewer, relationship, now, root }: Facts): PostRefusal | null {
  if (!root?.post || !canSeePost(root.post, { viewer, relationship: root.relationship, now }))
    return 'thread visible';
  if (isBlockedEitherWay(root.towardsReplier)) return 'no block';
  const isInThreadAudience =
    viewer.id === root.post.authorId ||
    (post.threadAudience ?? PUBLIC) <= narrowestAudienceOf(root.relationship);
  if (!isInThreadAudience) return 'in the audience';
  const isOpen =
    !post.author.isPrivate || relationship.state === FOLLOWING || post.replyToAuthorId === viewer.id;
  return isOpen ? null : 'in the audience';
}

/** Whether a repost still holds, given the reposter's row about the post's author. */
export const allowsRepost = (post: Post, towardsAuthor: Standing): boolean =>
  isForEveryone(post) && !isBlockedEitherWay(towardsAuthor);

const canSeeAsRepost = (post: Post, viewer: Viewer, { by, relationship, towardsAuthor }: Repost): boolean =>
  allowsRepost(post, towardsAuthor) && canSeeContent(viewer, by, relationship);

/** The first part of `canSeePost` that does not hold; null if the viewer may see the post. */
export function refusalOf(post: Post, facts: Facts): PostRefusal | null {
  const { viewer, relationship, repost } = facts;
  if (post.deletedAt !== null || post.repostId !== null || post.author.deleted) return 'not deleted';
  if (!canSeeProfile(viewer, post.author)) return 'author not suspended';
  if (repost && !canSeeAsRepost(post, viewer, repost)) return 'repost holds';
  if (isSelfOrStaff(viewer, post.author)) return null;
  if (isBlockedEitherWay(relationship)) return 'no block';
  if (isReply(post)) return refusalOfReply(post, facts);
  return reachOf(post) <= narrowestAudienceOf(relationship) ? null : 'in the audience';
}

export const canSeePost = (post: Post, facts: Facts): post is VisiblePost => refusalOf(post, facts) === null;
