import { badInput, checkText, type Config } from '@fanline/platform';

const MAX_MEDIA_ID = 256;

export function checkMediaId(field: string, id: string): string {
  if (id === '') throw badInput(field, 'must not be empty');
  // A URL with such a part would leave MEDIA_BASE_URL, however the part were encoded.
  if (id.split('/').some((part) => part === '.' || part === '..'))
    throw badInput(field, 'must not hold . or .. as a path part');
  return checkText(field, id, MAX_MEDIA_ID);
}

export function mediaUrl(mediaId: string, { MEDIA_BASE_URL }: Config): string | null {
  const id = mediaId.toWellFormed();
  // The characters that no URL may hold are escaped, so that the id cannot end an attribute that a client puts it in.
  if (/^https?:\/\/[^\s/]/i.test(id) && URL.canParse(id))
    return id.replaceAll(/[\s\p{Cc}"<>\\`]/gu, encodeURIComponent).replaceAll("'", '%27');
  const base = MEDIA_BASE_URL?.replace(/\/$/, '');
  return base ? `${base}/${id.split('/').map(encodeURIComponent).join('/')}` : null;
}
