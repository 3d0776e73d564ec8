import { findAccount } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { defineComputedFact } from '../hydration/facts.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { mentionsIn } from '../text/mentions.ts';

const MENTIONS = defineComputedFact(mentionsIn);

export const resolvers: Resolvers = {
  Post: { mentions: fromFacts([MENTIONS], (post) => MENTIONS.of(post) ?? []) },
  Mention: { user: ({ userId }, _args, context) => findAccount(context, userId) },
};
