import { hash } from 'node:crypto';
import { badInput, checkText, isBlank, requireFinishedUpgrade } from '@fanline/platform';
import type { Platform, PostRow } from '@fanline/platform';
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

/** An export may hold a post of invisible characters, which release 1 allowed, and must still import. */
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

/** Release 1 would show such a post to the wrong people or without a part, or keep that part after a deletion. */
export const BEYOND_RELEASE_1 = {
  name: 'A post with an audience, data, a quote or a post that it answers',
  /** For the staged rows of an import. */
  sql: `audience <> ${PUBLIC} OR num_nonnulls(data, reply_to, quote) > 0`,
  includes: ({ audience, data, replyToId, quoteId }: Content): boolean =>
    audience !== PUBLIC || data !== null || replyToId !== null || quoteId !== null,
};

export async function requireStorable(platform: Platform, content: Content): Promise<void> {
  if (BEYOND_RELEASE_1.includes(content)) await requireFinishedUpgrade(platform, BEYOND_RELEASE_1.name);
}

/** The same text for two objects that differ only in the order of their keys. */
export const inKeyOrder = (data: string | null): string =>
  JSON.stringify(JSON.parse(data ?? 'null'), (_key, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

/** What tells two contents of one kind apart. For a post that release 1 may edit, it is what that release hashes. */
function identityOf(content: Content): unknown[] {
  const { text, mediaIds, data, audience, replyToAuthorId, replyToId, quoteAuthorId, quoteId } = content;
  if (!BEYOND_RELEASE_1.includes(content)) return [text, mediaIds];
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
