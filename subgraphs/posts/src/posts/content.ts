import { hash } from 'node:crypto';
import { badInput, checkText, isBlank } from '@fanline/platform';
import { checkMediaId } from '@fanline/users';

const MAX_TEXT = 2048;
const MAX_MEDIA = 10;
const MAX_CLIENT_ID = 64;

export interface Content {
  text: string;
  mediaIds: string[];
}

/** An export may hold a post of invisible characters, which release 1 allowed, and must still import. */
export function checkContent({ text, mediaIds }: Content, { isExport = false } = {}): Content {
  checkText('text', text, MAX_TEXT);
  if (mediaIds.length > MAX_MEDIA) throw badInput('mediaIds', `may hold at most ${MAX_MEDIA} ids`);
  for (const id of mediaIds) checkMediaId('mediaIds', id);
  if (mediaIds.length === 0 && !isExport && isBlank(text))
    throw badInput('text', 'may be blank only with media');
  return { text, mediaIds };
}

export function checkClientId(clientId: string): string {
  if (clientId === '') throw badInput('clientId', 'must not be empty');
  return checkText('clientId', clientId, MAX_CLIENT_ID);
}

/** A hash by which a retry is compared with the first attempt. It is stored in `first_digest`, so it is a data format. */
export const digestOf = ({ text, mediaIds }: Content): string =>
  hash('sha256', JSON.stringify([text, mediaIds]), 'base64url');
