import { badInput, checkText, type Config, type Context } from '@fanline/platform';

const MAX_MEDIA_ID = 256;

export function checkMediaId(field: string, id: string): string {
  if (id === '') throw badInput(field, 'must not be empty');
  // A URL with such a part would leave MEDIA_BASE_URL, however the part were encoded.
  if (id.split('/').some((part) => part === '.' || part === '..'))
    throw badInput(field, 'must not hold . or .. as a path part');
  return checkText(field, id, MAX_MEDIA_ID);
}

/** The characters that no URL may hold are escaped, so that the id cannot end an attribute that a client puts it in. */
const asUrl = (id: string): string | null =>
  /^https?:\/\/[^\s/]/i.test(id) && URL.canParse(id)
    ? id.replaceAll(/[\s\p{Cc}"<>\\`]/gu, encodeURIComponent).replaceAll("'", '%27')
    : null;

export function mediaUrl(mediaId: string, { MEDIA_BASE_URL }: Config): string | null {
  const id = mediaId.toWellFormed();
  const base = MEDIA_BASE_URL?.replace(/\/$/, '');
  return asUrl(id) ?? (base ? `${base}/${id.split('/').map(encodeURIComponent).join('/')}` : null);
}

/**
 * Every reader's client loads a URL, and so tells its server who is reading. Only the app's backend may therefore name any
 * server. `stored` has the ids that the post or the profile already has.
 */
export function requireAllowedOrigins(
  { caller, platform: { config } }: Context,
  field: string,
  ids: (string | null | undefined)[],
  stored: (string | null)[] = [],
): void {
  if (caller.isService || config.MEDIA_ORIGINS.includes('*')) return;
  const allowed = [
    ...config.MEDIA_ORIGINS,
    ...(config.MEDIA_BASE_URL ? [new URL(config.MEDIA_BASE_URL).origin] : []),
  ];
  for (const id of ids) {
    const url = id && !stored.includes(id) && asUrl(id);
    // The text itself is compared, since clients' parsers disagree on where an odd URL's host is.
    if (url && !allowed.some((origin) => url.toLowerCase().startsWith(`${origin}/`)))
      throw badInput(field, 'may be a URL only if the operator has listed its origin in MEDIA_ORIGINS');
  }
}
