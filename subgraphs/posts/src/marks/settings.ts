import { setting, type ValuesOf } from '@fanline/platform';
import { z } from 'zod';

/** A reaction's kind is a word or an emoji. It is stored in the same keys as reposts, whose parts have colons between them. */
export const REACTION_KIND = /^(?!repost$)[^\s:,\p{Cc}\p{Cs}]{1,32}$/u;

const withoutSelectors = (kind: string): string => kind.replaceAll(/[\uFE0E\uFE0F]/g, '').normalize();

/** The first of the kinds that reads like this one. Keyboards differ in whether an emoji gets a variation selector. */
export const findReactionKind = (kinds: string[], kind: string): string | undefined =>
  kinds.find((listed) => withoutSelectors(listed) === withoutSelectors(kind));

export const settings = {
  REACTION_KINDS: setting
    .listOf(
      z.string().regex(REACTION_KIND, {
        error:
          'must be kinds of up to 32 characters with commas between them; a kind has no space or colon, and is not "repost"',
      }),
    )
    .transform((kinds) => [...new Set(kinds.map((kind) => findReactionKind(kinds, kind) ?? kind))])
    .default(['like']),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
