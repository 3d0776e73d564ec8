import type { Resolvers } from '../generated/resolvers.ts';
import { keyOf } from '../pipeline/key.ts';
import { findPostByKey } from '../pipeline/read.ts';

export const resolvers: Resolvers = {
  Post: {
    isQuote: ({ quoteId }) => quoteId !== null,
    quoted({ quoteAuthorId, quoteId }, _args, context) {
      const key = keyOf(quoteAuthorId, quoteId);
      return key && findPostByKey(context, key);
    },
  },
};
