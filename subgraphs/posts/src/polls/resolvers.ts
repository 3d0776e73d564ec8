import type { Resolvers } from '../generated/resolvers.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { resultsOf, VOTES } from './results.ts';
import { vote } from './vote.ts';

export const resolvers: Resolvers = {
  Mutation: { vote: async (_root, args, context) => ({ post: await vote(context, args) }) },
  Post: { poll: fromFacts(VOTES, resultsOf) },
};
