import type { PostRow } from '@fanline/platform';
import { canSeeContent, type Account, type Standing, type Viewer } from '@fanline/users';

/** What reads need of a post's row. The rest only serves to recognise a retry of `createPost`. */
export type ShownRow = Omit<PostRow, 'clientId' | 'firstDigest'>;

/** A post as it is loaded, before any rule has run. No resolver can return one. */
export interface Post extends ShownRow {
  author: Account;
}

declare const passedRules: unique symbol;

/** What the resolvers of `Post` get. Only `canSeePost` makes one, so the type checker finds any way around it. */
export type VisiblePost = Post & { readonly [passedRules]: true };

/** Everything that a rule may read besides the post. It is loaded first, so that rules are synchronous. */
export interface Facts {
  viewer: Viewer;
  /** The viewer's own row about the author. */
  relationship: Standing;
  now: number;
}

/** A further condition of one list. It can leave a post out, and can never let in one that `canSeePost` hides. */
export interface Rule {
  name: string;
  allows(post: VisiblePost, facts: Facts): boolean;
}

export const canSeePost = (post: Post, { viewer, relationship }: Facts): post is VisiblePost =>
  post.deletedAt === null && canSeeContent(viewer, post.author, relationship);
