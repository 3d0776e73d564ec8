import type { Resolvers } from '../generated/resolvers.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { QUOTED, shownQuoteOf } from './quoted.ts';

export const resolvers: Resolvers = {
  Post: {
    isQuote: ({ quoteId }) => quoteId !== null,
    quoted: fromFacts([QUOTED], shownQuoteOf),
  },
};
