import { oncePer, setting, UsageError, type Config, type ValuesOf } from '@fanline/platform';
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
  EXCLUSIVE_REACTIONS: setting.listOf(z.string()).default([]),
  QUIET_REACTIONS: setting.listOf(z.string()).default([]),
};

/** The kinds of those settings, as REACTION_KINDS spells them. `loud` are the kinds that are not quiet. */
export const kindsOf = oncePer((config: Config): Record<'exclusive' | 'quiet' | 'loud', string[]> => {
  const listedIn = (name: 'EXCLUSIVE_REACTIONS' | 'QUIET_REACTIONS'): string[] => {
    const unknown = config[name].find((kind) => !findReactionKind(config.REACTION_KINDS, kind));
    if (unknown !== undefined) throw new UsageError(`${name}: "${unknown}" is not one of REACTION_KINDS`);
    return config.REACTION_KINDS.filter((kind) => findReactionKind(config[name], kind));
  };
  const quiet = listedIn('QUIET_REACTIONS');
  const loud = config.REACTION_KINDS.filter((kind) => !quiet.includes(kind));
  return { exclusive: listedIn('EXCLUSIVE_REACTIONS'), quiet, loud };
});

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
