import type { Resolvers } from '../generated/resolvers.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { ifVisible } from '../policy/seeing.ts';
import { QUOTED } from './quoted.ts';

export const resolvers: Resolvers = {
  Post: {
    isQuote: ({ quoteId }) => quoteId !== null,
    quoted: fromFacts([QUOTED], (post, viewer) => ifVisible(QUOTED.of(post), viewer)),
  },
};
