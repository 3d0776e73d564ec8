import { badInput, checkCount } from '@fanline/platform';
import { isReply, type ShownRow } from '../hydration/post.ts';
import type { Rule } from '../policy/rule.ts';

const MOST_KINDS = 20;

/** Which of their authors' posts a list takes. */
export interface Filter {
  /** Null for all of them. */
  kinds: string[] | null;
  reposts: boolean;
  replies: boolean;
}

/** What a feed takes unless it is asked for less, and what timelines hold. */
export const WHOLE_FEED: Filter = { kinds: null, reposts: true, replies: false };

export function checkKind(field: string, kind: string): string {
  if (!/^[a-z\d_]{1,32}$/.test(kind)) throw badInput(field, 'must be 1 to 32 of a-z, 0-9 and _');
  return kind;
}

export type FilterArgs = { [Name in keyof Filter]?: Filter[Name] | null };

/** An argument that is null is taken from `usual`. */
export const checkFilter = ({ kinds, reposts, replies }: FilterArgs, usual = WHOLE_FEED): Filter => ({
  kinds: kinds
    ? [...new Set(checkCount('kinds', kinds, MOST_KINDS).map((kind) => checkKind('kinds', kind)))]
    : null,
  reposts: reposts ?? usual.reposts,
  replies: replies ?? usual.replies,
});

const NO_REPLY: Rule = {
  name: 'no reply',
  cause: 'it is a reply, and feeds have none',
  allows: (post) => !isReply(post),
};
const NO_REPOST: Rule = { name: 'no repost', allows: ({ repost }) => !repost };

export const rulesOf = ({ kinds, reposts, replies }: Filter): Rule[] => [
  ...(replies ? [] : [NO_REPLY]),
  ...(reposts ? [] : [NO_REPOST]),
  ...(kinds ? [{ name: 'of a wanted kind', allows: ({ kind }) => kinds.includes(kind) } satisfies Rule] : []),
];

/** The same for a row that is not hydrated yet. A repost's row has its original's kind. */
export const mayPass = ({ kinds, reposts, replies }: Filter, row: ShownRow): boolean =>
  row.deletedAt === null &&
  (replies || !isReply(row)) &&
  (reposts || row.repostId === null) &&
  (kinds?.includes(row.kind) ?? true);

/** Conditions on `posts` that each match one of its partial indexes. */
export const NARROWINGS = {
  'with-replies': 'deleted_at IS NULL',
  'by-kind': 'num_nulls(deleted_at, reply_to_id) = 2',
  'in-feeds': 'deleted_at IS NULL AND reply_to_id IS NULL',
  'no-reposts': 'num_nulls(deleted_at, reply_to_id, repost_id) = 3',
};

export type Narrowing = keyof typeof NARROWINGS;

/** A statement narrows only as far as one index does, so that it passes over no row that the budget has not counted. The rules still decide. */
export const narrowingOf = ({ kinds, reposts, replies }: Filter): Narrowing =>
  replies ? 'with-replies' : kinds ? 'by-kind' : reposts ? 'in-feeds' : 'no-reposts';
