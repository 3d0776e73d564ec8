import { ofCaller } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { listWords, muteWord, unmuteWord } from './words.ts';

export const resolvers: Resolvers = {
  Query: { mutedWords: ofCaller(listWords) },
  Mutation: {
    muteWord: async (_root, args, context) => ({ mutedWords: await muteWord(context, args) }),
    unmuteWord: async (_root, { text }, context) => ({ mutedWords: await unmuteWord(context, text) }),
  },
};
