import type { Engagement, PostKey } from '@fanline/posts';

/** A post that a source puts forward. Readers share offers, so none may be changed. */
export interface Offer {
  /** The post's `keyText`. */
  name: string;
  /** Its key, or its row if the source has that. */
  post: PostKey;
  counts?: Engagement;
  likerId?: bigint;
}
