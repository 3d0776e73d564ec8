import { hash } from 'node:crypto';
import { badInput, checkText, isBlank } from '@fanline/platform';
import type { PostRow } from '@fanline/platform';
import { checkMediaId } from '@fanline/users';
import { PUBLIC } from '../visibility/audience.ts';

const MAX_TEXT = 2048;
const MAX_MEDIA = 10;
const MAX_CLIENT_ID = 64;

export const DEFAULT_POST_KIND = 'post';

/** All that the author gives a post. */
export type Content = Pick<
  PostRow,
  | 'text'
  | 'mediaIds'
  | 'kind'
  | 'data'
  | 'audience'
  | 'replyToAuthorId'
  | 'replyToId'
  | 'quoteAuthorId'
  | 'quoteId'
>;

/** An export may hold a post of invisible characters, which must still import. */
export function checkContent(
  { text, mediaIds, data, quoteId }: Pick<Content, 'text' | 'mediaIds' | 'data'> & { quoteId: unknown },
  { isExport = false } = {},
): void {
  checkText('text', text, MAX_TEXT);
  if (mediaIds.length > MAX_MEDIA) throw badInput('mediaIds', `may hold at most ${MAX_MEDIA} ids`);
  for (const id of mediaIds) checkMediaId('mediaIds', id);
  if (mediaIds.length === 0 && data === null && quoteId === null && !isExport && isBlank(text))
    throw badInput('text', 'may be blank only with media, data or a quote');
}

export function checkClientId(clientId: string): string {
  if (clientId === '') throw badInput('clientId', 'must not be empty');
  return checkText('clientId', clientId, MAX_CLIENT_ID);
}

/** The same text for two objects that differ only in the order of their keys. */
export const inKeyOrder = (data: string | null): string =>
  JSON.stringify(JSON.parse(data ?? 'null'), (_key, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

/** What tells two contents of one kind apart. Stored digests of plain posts cover only their text and media. */
function identityOf(content: Content): unknown[] {
  const { text, mediaIds, data, audience, replyToAuthorId, replyToId, quoteAuthorId, quoteId } = content;
  if (audience === PUBLIC && data === null && replyToId === null && quoteId === null) return [text, mediaIds];
  return [
    text,
    mediaIds,
    inKeyOrder(data),
    audience,
    [replyToAuthorId, replyToId, quoteAuthorId, quoteId].join(),
  ];
}

/** A hash by which a retry is compared with the first attempt. It is stored in `first_digest`, so it is a data format. */
export const digestOf = (content: Content): string =>
  hash('sha256', JSON.stringify(identityOf(content)), 'base64url');
