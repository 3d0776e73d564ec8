import { findAccount } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { mentionsIn } from './find.ts';

export const resolvers: Resolvers = {
  Post: { mentions: (post) => mentionsIn(post) },
  Mention: { user: ({ userId }, _args, context) => findAccount(context, userId) },
};
