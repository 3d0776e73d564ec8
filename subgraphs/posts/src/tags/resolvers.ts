import type { Resolvers } from '../generated/resolvers.ts';
import { defineComputedFact } from '../hydration/facts.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { tagsIn } from './find.ts';
import { listTagged } from './list.ts';
import { listTrends } from './trends.ts';

const TAGS = defineComputedFact(({ text }) => tagsIn(text));

export const resolvers: Resolvers = {
  Query: {
    taggedPosts: (_root, args, context) => listTagged(context, args),
    trendingTags: (_root, args, context) => listTrends(context, args),
  },
  Post: { tags: fromFacts([TAGS], (post) => TAGS.of(post) ?? []) },
};
