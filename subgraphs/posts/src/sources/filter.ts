import { checkKinds } from '@fanline/platform';
import { isReply, type ShownRow } from '../hydration/post.ts';
import { SPACE } from '../policy/audience.ts';
import { hasExpired } from '../policy/expiry.ts';
import type { Rule } from '../policy/rule.ts';
import { NOT_EXPIRED } from '../policy/seeing.ts';

/** Which of their authors' posts a list takes. */
export interface Filter {
  /** Null for all of them. */
  kinds: string[] | null;
  reposts: boolean;
  replies: boolean;
  /** Set for a profile, where an author finds their expired posts. No feed has those. */
  expired?: true;
  /** The index to read, if not the one that follows from the rest. */
  narrowing?: Narrowing;
}

/** What a feed takes unless it is asked for less, and what timelines hold. */
export const WHOLE_FEED: Filter = { kinds: null, reposts: true, replies: false };

export type FilterArgs = { [Name in 'kinds' | 'reposts' | 'replies']?: Filter[Name] | null };

/** An argument that is null is taken from `usual`. */
export const checkFilter = ({ kinds, reposts, replies }: FilterArgs, usual = WHOLE_FEED): Filter => ({
  kinds: checkKinds(kinds),
  reposts: reposts ?? usual.reposts,
  replies: replies ?? usual.replies,
});

const NO_REPLY: Rule = {
  name: 'no reply',
  cause: 'it is a reply, and feeds have none',
  allows: (post) => !isReply(post),
};
const NO_REPOST: Rule = { name: 'no repost', allows: ({ repost }) => !repost };

export const rulesOf = ({ kinds, reposts, replies, expired }: Filter): Rule[] => [
  ...(expired ? [] : [NOT_EXPIRED]),
  ...(replies ? [] : [NO_REPLY]),
  ...(reposts ? [] : [NO_REPOST]),
  ...(kinds ? [{ name: 'of a wanted kind', allows: ({ kind }) => kinds.includes(kind) } satisfies Rule] : []),
];

/** The same for a feed's row that is not hydrated yet. A repost's row has its original's kind. */
export const mayPass = ({ kinds, reposts, replies }: Filter, row: ShownRow): boolean =>
  row.deletedAt === null &&
  !hasExpired(row) &&
  (replies || !isReply(row)) &&
  (reposts || row.repostId === null) &&
  (kinds?.includes(row.kind) ?? true);

/** Null unless the post is in no feed. A condition with `num_nulls` can use no partial index but the one that spells it alike. */
const OUT_OF_FEEDS = `nullif(audience = ${SPACE} OR is_expired, false)`;

/** Conditions on `posts` that each match one of its indexes. Only the first two take SPACE posts and expired ones. */
export const NARROWINGS = {
  'with-replies': 'deleted_at IS NULL',
  expiring: 'num_nonnulls(expires_at) = 1',
  'by-kind': `num_nulls(deleted_at, reply_to_id, ${OUT_OF_FEEDS}) = 3`,
  'in-feeds': `deleted_at IS NULL AND reply_to_id IS NULL AND audience <> ${SPACE} AND NOT is_expired`,
  'no-reposts': `num_nulls(deleted_at, reply_to_id, repost_id, ${OUT_OF_FEEDS}) = 4`,
};

export type Narrowing = keyof typeof NARROWINGS;

/** A statement narrows only as far as one index does, so that it passes over no row that the budget has not counted. The rules still decide. */
export const narrowingOf = ({ kinds, reposts, replies, narrowing }: Filter): Narrowing =>
  narrowing ?? (replies ? 'with-replies' : kinds ? 'by-kind' : reposts ? 'in-feeds' : 'no-reposts');
