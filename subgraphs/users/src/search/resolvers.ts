import type { Resolvers } from '../generated/resolvers.ts';
import { searchUsers } from './search.ts';

export const resolvers: Resolvers = {
  Query: { searchUsers: (_root, args, context) => searchUsers(context, args) },
};
