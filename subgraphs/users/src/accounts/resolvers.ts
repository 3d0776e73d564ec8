import type { Resolvers } from '../generated/resolvers.ts';
import { isSelfOrStaff } from '../visibility/rules.ts';
import { publicUserId } from './account.ts';
import { callerAccount, viewerOf } from './caller.ts';
import { loadData, loadServerData } from './data.ts';
import { deleteAccount, eraseAccount } from './delete.ts';
import { ACCOUNT_ENTITIES } from './entities.ts';
import { findBySubjects, findUser } from './find.ts';
import { setSuspended } from './moderated.ts';
import { updateAccount } from './update.ts';

export const resolvers: Resolvers = {
  Query: {
    caller: (_root, _args, { caller: { subject, isStaff, isService } }) => ({ subject, isStaff, isService }),
    me: (_root, _args, context) => callerAccount(context),
    user: (_root, args, context) => findUser(context, args),
    usersBySubject: (_root, { subjects }, context) => findBySubjects(context, subjects),
  },
  Mutation: {
    updateAccount: async (_root, { input }, context) => ({ user: await updateAccount(context, input) }),
    deleteAccount: async (_root, _args, context) => ({
      deletedId: publicUserId(await deleteAccount(context)),
    }),
    eraseAccount: async (_root, { userId }, context) => ({
      deletedId: publicUserId(await eraseAccount(context, userId)),
    }),
    setSuspended: async (_root, { userId, suspended }, context) => ({
      user: await setSuspended(context, userId, suspended),
    }),
  },
  User: {
    ...ACCOUNT_ENTITIES.User,
    async subject(user, _args, context) {
      const isShown = context.platform.config.PUBLIC_SUBJECTS || isSelfOrStaff(await viewerOf(context), user);
      return isShown ? user.subject : null;
    },
    data: (user, _args, context) => loadData(context, user.id),
    serverData: (user, _args, context) => loadServerData(context, user.id),
    isSuspended: (user) => user.suspended,
  },
  Media: ACCOUNT_ENTITIES.Media,
};
