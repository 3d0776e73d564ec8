import type { Resolvers } from '../generated/resolvers.ts';
import { isSelfOrStaff } from '../visibility/rules.ts';
import { publicUserId } from './account.ts';
import { callerAccount, viewerOf } from './caller.ts';
import { createAccount } from './create.ts';
import { deleteAccount } from './delete.ts';
import { ACCOUNT_ENTITIES } from './entities.ts';
import { findUser } from './find.ts';
import { setSuspended, updateAccount } from './update.ts';

export const resolvers: Resolvers = {
  Query: {
    me: (_root, _args, context) => callerAccount(context),
    user: (_root, args, context) => findUser(context, args),
  },
  Mutation: {
    createAccount: async (_root, { input }, context) => ({ user: await createAccount(context, input) }),
    updateAccount: async (_root, { input }, context) => ({ user: await updateAccount(context, input) }),
    deleteAccount: async (_root, _args, context) => ({
      deletedId: publicUserId(await deleteAccount(context)),
    }),
    setSuspended: async (_root, { userId, suspended }, context) => ({
      user: await setSuspended(context, userId, suspended),
    }),
  },
  User: {
    ...ACCOUNT_ENTITIES.User,
    subject: async (user, _args, context) =>
      isSelfOrStaff(await viewerOf(context), user) ? user.subject : null,
    isSuspended: (user) => user.suspended && !user.isMasked,
  },
  Media: ACCOUNT_ENTITIES.Media,
};
