// SQL that narrows a read ahead of the policy, so that fewer hidden posts are loaded. The policy still decides about each post
// that passes. tests/posts/prefilters.test.ts holds that none of these drops what the policy shows.
import { FOLLOWERS, PUBLIC } from './audience.ts';

/** `isForEveryone`, as conditions on a live post and on its author. */
export const FOR_EVERYONE_SQL = {
  post: `deleted_at IS NULL AND reply_to_id IS NULL AND repost_id IS NULL AND audience = ${PUBLIC}`,
  /** The same, in the form that only the index `public_posts_by_time` matches. */
  postByTime: `num_nulls(deleted_at, reply_to_id, repost_id, nullif(audience, ${PUBLIC})) = 4`,
  author: 'NOT is_private',
  /** For a list of what is discoverable, which nobody in particular reads. */
  shownAuthor: 'NOT (is_private OR suspended OR limited OR deleted)',
};

/** `reachOf`, for a row with the post's `audience` and its author's `is_private`. */
export const REACH_SQL = `greatest(audience, CASE WHEN is_private THEN ${FOLLOWERS} END)`;
