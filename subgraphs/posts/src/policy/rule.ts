import type { Viewer } from '@fanline/users';
import type { HydratedPost, Need } from '../hydration/facts.ts';

/** One condition of the policy or of a list. It is named for what must hold. */
export interface Rule {
  name: string;
  /** What it means that the rule does not hold, as `explainFeed` says it. */
  cause?: string;
  /** Set if it decides alike for all the live posts, other than replies, that one author has written for one audience or space. */
  isByAuthor?: true;
  /** The facts that `allows` reads. */
  needs?: Need[];
  allows(post: HydratedPost, viewer: Viewer): boolean;
}

export function needsOf(rules: Rule[]): Need[] {
  const all: Need[] = [];
  for (const { needs } of rules) if (needs) all.push(...needs);
  return all;
}

export const firstBroken = <Kind extends Rule>(
  rules: Kind[],
  post: HydratedPost,
  viewer: Viewer,
): Kind | undefined => rules.find((rule) => !rule.allows(post, viewer));
