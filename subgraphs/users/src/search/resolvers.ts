import type { Resolvers } from '../generated/resolvers.ts';
import { searchUsers } from './by-handle.ts';
import { findUsers } from './find.ts';

export const resolvers: Resolvers = {
  Query: {
    searchUsers: (_root, args, context) => searchUsers(context, args),
    findUsers: (_root, args, context) => findUsers(context, args),
  },
};
