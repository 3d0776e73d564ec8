// A case as the console reads it.
import type { Ask } from '../api.ts';
import { MODERATED, type Moderated } from '../parts/moderation.tsx';
import { PERSON, type Person } from '../parts/person.tsx';
import type { Media } from '../parts/user-content.tsx';

export type Action = 'DISMISS' | 'LABEL' | 'LIMIT' | 'REMOVE' | 'SUSPEND' | 'RESTORE';
export type Content = Record<string, unknown>;
export type Reasons = { reason: string; count: number }[];

type Author = Person & Moderated;
type Place = { id: string; name: string };
type OtherPost = { id: string; text: string; author: { handle: string } } | null;

/** Each sort of target has only some of these. */
interface Target extends Moderated {
  media?: Media[];
  avatar?: Media | null;
  author?: Author;
  isReply?: boolean;
  replyTo?: OtherPost;
  isQuote?: boolean;
  quoted?: OtherPost;
  threadRoot?: { spaces: Place[] } | null;
  spaces?: Place[];
}

export interface Case {
  targetId: string;
  isOpen: boolean;
  since: string;
  target: Target | null;
  content: Content | null;
  appeal: string | null;
  reasons: Reasons;
  latestReports: {
    reason: string;
    text: string | null;
    createdAt: string;
    reporter: Person | null;
    content: Content | null;
  }[];
  decisions: {
    action: Action;
    reason: string | null;
    message: string | null;
    labels: string[];
    until: string | null;
    decidedAt: string;
    by: string | null;
    appeal: string | null;
  }[];
  /** Only `readCase` gives these two, and only for a post. */
  author?: Author | null;
  authorCase?: { isOpen: boolean; reasons: Reasons; appeal: string | null } | null;
}

const OTHER_POST = 'id text author { handle }';

export const CASE = `targetId isOpen since content appeal reasons { reason count }
  latestReports { reason text createdAt reporter { ${PERSON} } content }
  decisions { action reason message labels until decidedAt by appeal }
  target {
    ... on Post {
      ${MODERATED} author { ${PERSON} ${MODERATED} } media { mediaId url } spaces { id name }
      isReply replyTo { ${OTHER_POST} } isQuote quoted { ${OTHER_POST} } threadRoot { spaces { id name } }
    }
    ... on User { ${MODERATED} avatar { mediaId url } }
    ... on Space { ${MODERATED} avatar { mediaId url } }
  }`;

const ONE = `query ($targetId: ID!, $authorId: ID!, $isPost: Boolean!) {
  found: moderationCase(targetId: $targetId) { ${CASE} }
  author: user(id: $authorId) @include(if: $isPost) { ${PERSON} ${MODERATED} }
  authorCase: moderationCase(targetId: $authorId) @include(if: $isPost) { isOpen reasons { reason count } appeal }
}`;

export function sortOf(targetId: string): 'Post' | 'Account' | 'Space' {
  if (targetId.startsWith('p')) return 'Post';
  return targetId.startsWith('u') ? 'Account' : 'Space';
}

export async function readCase(ask: Ask, targetId: string): Promise<Case | null> {
  // Only its id still names the author of a deleted post.
  const variables = { targetId, authorId: `u${targetId.split('_')[1]}`, isPost: sortOf(targetId) === 'Post' };
  type Data = Pick<Case, 'author' | 'authorCase'> & { found: Case | null };
  const { found, ...ofAuthor } = await ask<Data>(ONE, variables);
  return found && { ...found, ...ofAuthor };
}

export const authorOf = ({ author, target }: Case): Author | undefined => author ?? target?.author;

export function nameOf(item: Case): string {
  const [sort, author] = [sortOf(item.targetId), authorOf(item)];
  const { handle, name } = (item.content ?? item.latestReports[0]?.content ?? {}) as Record<string, string>;
  if (sort === 'Account') return `Account @${handle}`;
  const noun = item.content ? (item.target?.isReply ? 'Reply' : sort) : `Deleted ${sort.toLowerCase()}`;
  return [noun, author ? `by @${author.handle}` : name].join(' ').trim();
}

/** All that a decision rests on. One more report for a known reason is no news, or a busy case could never be decided. */
export const stampOf = ({ since, content, appeal, reasons, decisions, target }: Case): string =>
  JSON.stringify([
    since,
    content,
    appeal,
    reasons.map(({ reason }) => reason).toSorted(),
    decisions[0]?.decidedAt,
    target?.moderation,
  ]);

export const inWords = (reasons: Reasons): string =>
  reasons.map(({ reason, count }) => `${reason} × ${count.toLocaleString('en')}`).join(', ');
