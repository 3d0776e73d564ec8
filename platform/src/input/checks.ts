import { z } from 'zod';
import { badInput } from '../errors/errors.ts';

/** Why Postgres cannot store the text as sent, or why it is too long. Length is in code points, and CRLF is one. */
export function textFault(text: string, maxLength: number): string | null {
  if (
    text.length > maxLength &&
    (text.length > 2 * maxLength || Array.from(text.replaceAll('\r\n', '\n')).length > maxLength)
  ) {
    return `is longer than ${maxLength} characters`;
  }
  if (text.includes('\0')) return 'contains U+0000';
  return text.isWellFormed() ? null : 'contains a lone surrogate';
}

export function checkText(field: string, text: string, maxLength: number): string {
  const fault = textFault(text, maxLength);
  if (fault) throw badInput(field, fault);
  return text;
}

// Besides Unicode's own classes: annotation marks, the mark left by a removed object, blank braille and a blank note head.
const BLANK = /^[\p{White_Space}\p{Default_Ignorable_Code_Point}\p{Cc}\uFFF9-\uFFFC\u2800\u{1D159}]*$/u;

/** Whether a reader would see nothing of the text. */
export const isBlank = (text: string): boolean => BLANK.test(text);

const LINE_BREAK = /[\n\v\f\r\u0085\u2028\u2029]/;
// These would turn around the text that follows the name on a page.
const DIRECTION_OVERRIDE = /[\u202A-\u202E\u2066-\u2069]/;

/** For a text that labels something on a page. */
export function checkName(field: string, name: string, maxLength: number): string {
  checkText(field, name, maxLength);
  if (isBlank(name)) throw badInput(field, 'must have a visible character');
  if (LINE_BREAK.test(name)) throw badInput(field, 'must be one line');
  if (DIRECTION_OVERRIDE.test(name)) throw badInput(field, 'must not hold a direction override');
  return name;
}

/** For the app's own word for a sort of post or space. */
export function checkKind(field: string, kind: string): string {
  if (!/^[a-z\d_]{1,32}$/.test(kind)) throw badInput(field, 'must be 1 to 32 of a-z, 0-9 and _');
  return kind;
}

const MOST_KINDS = 20;

/** For the argument `kinds` of a list. Null stands for all of them. */
export const checkKinds = (kinds: string[] | null | undefined): string[] | null =>
  kinds ? [...new Set(checkCount('kinds', kinds, MOST_KINDS).map((kind) => checkKind('kinds', kind)))] : null;

const MAX_CLIENT_ID = 64;

export function checkClientId(clientId: string): string {
  if (clientId === '') throw badInput('clientId', 'must not be empty');
  return checkText('clientId', clientId, MAX_CLIENT_ID);
}

/** Refuses a list that is longer than a page. */
export function checkCount<Item>(field: string, items: Item[], most: number): Item[] {
  if (items.length > most) throw badInput(field, `may hold at most ${most} items`);
  return items;
}

/** For a value with parts, which in a file may be any JSON. */
export function checkShape<Value>(field: string, shape: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = shape.safeParse(value);
  const [issue] = error?.issues ?? [];
  if (!issue) return data as Value;
  const part = [field, ...issue.path.filter((key) => typeof key === 'string')].join('.');
  throw badInput(
    part,
    issue.message.startsWith('must') ? issue.message : `is not valid. ${issue.message.slice(0, 200)}`,
  );
}

const rfc3339 = z.iso.datetime({ offset: true });

export function checkTime(field: string, value: unknown): Date {
  const text = typeof value === 'string' ? value.toUpperCase() : '';
  const time = new Date(text);
  if (!rfc3339.safeParse(text).success || time.getTime() < 0 || time.getTime() > END_OF_TIME) {
    throw badInput(field, 'must be an RFC 3339 time from 1970 on, such as 2030-01-31T12:00:00Z');
  }
  return time;
}

/** The latest time that may be stored. */
export const END_OF_TIME = Date.UTC(9999, 11, 31, 23, 59, 59, 999);
