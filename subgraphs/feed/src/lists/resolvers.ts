import { ofCaller } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { addMember, createList, deleteList, removeMember, renameList } from './change.ts';
import { listFeedPage } from './feed.ts';
import { findOwnList, listsOf, publicListId } from './list.ts';
import { listMembers } from './members.ts';

export const resolvers: Resolvers = {
  Query: { userLists: ofCaller(listsOf), userList: ofCaller(findOwnList) },
  Mutation: {
    createUserList: async (_root, args, context) => ({ list: await createList(context, args) }),
    renameUserList: async (_root, args, context) => ({ list: await renameList(context, args) }),
    deleteUserList: (_root, { id }, context) => deleteList(context, id).then(() => ({ deletedId: id })),
    addToUserList: async (_root, args, context) => ({ list: await addMember(context, args) }),
    removeFromUserList: async (_root, args, context) => ({ list: await removeMember(context, args) }),
  },
  UserList: {
    id: (list) => publicListId(list),
    members: (list, args, context) => listMembers(context, list, args),
    feed: (list, args, context) => listFeedPage(context, list, args),
  },
};
