// Checks and compares the fields of a post, for the API and for an import alike.
import { badInput, contentOf, isBlank, type Context } from '@fanline/platform';
import { requireAllowedOrigins } from '@fanline/users';
import { alignMedia } from './attachments.ts';
import {
  FIELDS,
  initialValuesOf,
  type Field,
  type FieldRules,
  type Fields,
  type FieldsInput,
} from './fields.ts';

const INITIAL = initialValuesOf(FIELDS) as Fields;

/** The same text for two objects that differ only in the order of their keys. */
export const inKeyOrder = (data: string | null): string =>
  JSON.stringify(JSON.parse(data ?? 'null'), (_key, value: unknown) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );

/** The same text for two values of a field that mean the same. */
export const textOf = ({ name, type }: Field, post: Fields): string =>
  type === 'json' ? inKeyOrder(post[name] as string | null) : JSON.stringify(post[name]);

/** The fields in which two posts differ. With one post, those that it sets. */
export const changedFields = (after: Fields, before = INITIAL): Field[] =>
  FIELDS.filter(
    (field) => after[field.name] !== before[field.name] && textOf(field, after) !== textOf(field, before),
  );

/** Every field as it would be stored. One that is null or left out has its value in `others`. */
export function checkFields(input: FieldsInput, rules: FieldRules, others = INITIAL): Fields {
  const values = FIELDS.map((field) => {
    const value = input[field.name];
    return [field.name, value == null ? others[field.name] : field.check ? field.check(value, rules) : value];
  });
  const fields = Object.fromEntries(values) as Fields;
  if (input.attachments != null && input.mediaIds != null)
    throw badInput('attachments', 'stands in for mediaIds, so give only one of the two');
  return (input.attachments ?? input.mediaIds) == null
    ? fields
    : Object.assign(fields, alignMedia(fields, input.attachments != null));
}

export function refuseRootFields(input: FieldsInput, verb: 'given' | 'set'): void {
  const field = FIELDS.find(({ name, isRootOnly }) => isRootOnly && input[name] != null);
  if (field) throw badInput(field.name, `cannot be ${verb} for a reply, which has that of its thread's root`);
}

export function requireContent(post: Fields, isQuote: boolean): void {
  if (!isQuote && isBlank(post.text) && !changedFields({ ...post, text: '' }).some((it) => it.isContent))
    throw badInput('text', 'may be blank only with media, a poll, data or a quote');
}

/** The checks that depend on the caller and the installation. `post` has what `input` gives. */
export async function requireStorable(
  context: Context,
  input: FieldsInput,
  post: Fields,
  before = INITIAL,
): Promise<void> {
  requireAllowedOrigins(
    context,
    input.attachments ? 'attachments' : 'mediaIds',
    post.mediaIds,
    before.mediaIds,
  );
  for (const { gate } of changedFields(post, before)) await gate?.(context.platform);
}

const OF_AUTHOR = FIELDS.filter(({ isOfBackend }) => !isOfBackend);

/** What the author has given it, as the check and a case show it. */
export function contentOfPost(post: Fields): Record<string, unknown> {
  const content = contentOf(
    OF_AUTHOR.map((field) => [field.name, field]),
    post,
  );
  for (const { name, names } of OF_AUTHOR) if (names) content[name] = names[post[name] as number];
  return content;
}
