import { hash } from 'node:crypto';
import type { PostRow } from '@fanline/platform';
import { changedFields, inKeyOrder, textOf } from './content.ts';
import type { Fields } from './fields.ts';

/** All that the author gives a post. */
export type Content = Fields &
  Pick<PostRow, 'replyToAuthorId' | 'replyToId' | 'quoteAuthorId' | 'quoteId' | 'spaceIds'>;

/** These have fixed places in a digest, except the kind, which a retry compares by itself. */
const PLACED = ['text', 'mediaIds', 'kind', 'data', 'audience'];

/**
 * A hash by which a retry is compared with the first attempt. It is stored in `first_digest`, so its recipe is a data format:
 * a field counts only where a post sets it, and a new field therefore changes no stored digest.
 */
export function digestOf(post: Content): string {
  const links = [post.replyToAuthorId, post.replyToId, post.quoteAuthorId, post.quoteId];
  const set = changedFields(post).filter(({ isOfBackend }) => !isOfBackend);
  const isPlain =
    links.every((id) => id === null) && !set.some(({ name }) => name === 'data' || name === 'audience');
  const parts = [
    post.text,
    post.mediaIds,
    ...(isPlain ? [] : [inKeyOrder(post.data), post.audience, links.join()]),
    ...set
      .filter(({ name }) => !PLACED.includes(name))
      .map((field) => `${field.name}=${textOf(field, post)}`)
      .toSorted(),
    ...(post.spaceIds.length > 0 ? [`spaceIds=${post.spaceIds.join()}`] : []),
  ];
  return hash('sha256', JSON.stringify(parts), 'base64url');
}
