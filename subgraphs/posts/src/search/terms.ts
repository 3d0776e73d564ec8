// A term is a number that stands for something true of a post: that it has a word, an author or a kind, or is for some
// readers. Two that are alike do no harm, since the index only narrows. They are stored, so a change here, in `words.ts` or in
// `periods.ts` needs `post-search.installed` again.
import { crc32 } from 'node:zlib';
import type { Post } from '../hydration/post.ts';
import { isForEveryone, isLimited, ONLY_ME } from '../policy/audience.ts';
import { isListedIn } from '../policy/placement.ts';
import { periodsOf } from './periods.ts';
import { piecesOfPost } from './words.ts';

export const termOfPiece = (piece: string): number => crc32(piece) >>> 1;

/** These are negative, so that no word can be made to pass for one. */
export const termOf = (
  sort: 'author' | 'space' | 'kind' | 'period' | 'for everyone' | 'for members',
  name: string | bigint = '',
): number => ~termOfPiece(`${sort} ${name}`);

/**
 * Null if no search finds the post. A search names its caller's scopes, which are the author, `for everyone` and `for
 * members`. So it spends no time on a post that is outside those.
 */
export function termsOf(post: Post): number[] | null {
  if (post.repostId !== null || isLimited(post)) return null;
  const spaceIds = post.spaceIds.filter((id) => isListedIn(post, id));
  // The index follows `isExpired` and not the clock, so that every change of it has an event.
  const scopes = isForEveryone({ ...post, expiresAt: null })
    ? [termOf('for everyone')]
    : spaceIds.flatMap((id) => (post.audience === ONLY_ME ? [] : termOf('for members', id)));
  return [
    ...scopes,
    termOf('author', post.authorId),
    termOf('kind', post.kind),
    ...spaceIds.map((id) => termOf('space', id)),
    ...periodsOf(post.id).map((period) => termOf('period', period)),
    ...piecesOfPost(post).map(termOfPiece),
  ];
}
