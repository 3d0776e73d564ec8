import { badInput, type Config } from '@fanline/platform';
import { findReactionKind, REACTION_KIND } from '../marks/settings.ts';

export const DEFAULT_REACTION = 'like';

/** Gives the kind as the setting spells it, which is how it is stored. */
export function checkReactionKind({ REACTION_KINDS }: Config, given: string | null | undefined): string {
  const kind = findReactionKind(REACTION_KINDS, given ?? DEFAULT_REACTION);
  if (kind === undefined)
    throw badInput('kind', `must be one of REACTION_KINDS: ${REACTION_KINDS.join(', ')}`);
  return kind;
}

/** As `checkReactionKind`, but it also takes a kind that the setting does not list. */
export const checkAnyReactionKind = (config: Config, given: string | null | undefined): string =>
  given && REACTION_KIND.test(given)
    ? (findReactionKind(config.REACTION_KINDS, given) ?? given)
    : checkReactionKind(config, given);
