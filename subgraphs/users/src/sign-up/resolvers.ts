import type { Resolvers } from '../generated/resolvers.ts';
import { createAccount } from './create.ts';
import { upsertAccounts } from './upsert.ts';

export const resolvers: Resolvers = {
  Mutation: {
    createAccount: async (_root, { input }, context) => ({ user: await createAccount(context, input) }),
    upsertAccounts: async (_root, { accounts }, context) => ({
      users: await upsertAccounts(context, accounts),
    }),
  },
};
