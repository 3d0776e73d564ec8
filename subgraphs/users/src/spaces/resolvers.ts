import { countIn, jsonIn, loadCounts, type Context } from '@fanline/platform';
import { callerAccount, ofCaller, viewerOf } from '../accounts/caller.ts';
import type { Resolvers } from '../generated/resolvers.ts';
import { canPostIn, type Space } from '../visibility/spaces.ts';
import { JOINED, MEMBERSHIP_STATES, ROLES } from '../visibility/states.ts';
import { deleteSpace, updateSpace } from './change.ts';
import { createSpace } from './create.ts';
import { spaceFields } from './entities.ts';
import { findAccess, findByKeys, findSpace, findSpaceById } from './find.ts';
import { joinSpace, leaveSpace } from './join.ts';
import { listMembers, listOwnSpaces, roleOf } from './lists.ts';
import { MEMBERS } from './members.ts';
import { findSpaces } from './search.ts';
import { setMembership } from './set-membership.ts';
import { publicSpaceId } from './space.ts';
import { upsertSpaces } from './upsert.ts';

async function toPayload(
  context: Context,
  changing: Promise<bigint>,
): Promise<{ spaceId: string; space: Space | null }> {
  const id = await changing;
  // The mutation has read the caller's membership as it was before.
  context.loaded.clear();
  return { spaceId: publicSpaceId(id), space: await findSpaceById(context, id) };
}

export const resolvers: Resolvers = {
  Query: {
    space: (_root, args, context) => findSpace(context, args),
    spacesByKey: (_root, { keys }, context) => findByKeys(context, keys),
    findSpaces: (_root, args, context) => findSpaces(context, args),
    mySpaces: ofCaller(listOwnSpaces),
  },
  Mutation: {
    createSpace: async (_root, args, context) => ({ space: await createSpace(context, args) }),
    updateSpace: async (_root, { id, input }, context) => ({ space: await updateSpace(context, id, input) }),
    deleteSpace: (_root, { id }, context) => deleteSpace(context, id).then(() => ({ deletedId: id })),
    upsertSpaces: async (_root, { spaces }, context) => ({ spaces: await upsertSpaces(context, spaces) }),
    joinSpace: (_root, { id, inHomeFeed }, context) =>
      toPayload(context, joinSpace(context, id, inHomeFeed ?? true)),
    leaveSpace: (_root, { id }, context) => toPayload(context, leaveSpace(context, id)),
    setMembership: (_root, args, context) => toPayload(context, setMembership(context, args)),
  },
  Space: {
    ...spaceFields,
    serverData: jsonIn('serverData'),
    memberCount: async ({ id }, _args, context) =>
      countIn((await loadCounts(MEMBERS, context, [String(id)], (await viewerOf(context)).id))[0]),
    async membership({ id }, _args, context) {
      const [account, access] = [await callerAccount(context), await findAccess(context, id)];
      if (!access || !account) return null;
      return {
        id: `m${id}_${account.id}`,
        state: MEMBERSHIP_STATES[access.state] ?? 'NONE',
        role: ROLES[access.role],
        inHomeFeed: access.state === JOINED && access.inHomeFeed,
        canPost: !account.suspended && canPostIn(access),
      };
    },
    members: (space, args, context) => listMembers(context, space, args),
  },
  MemberEdge: { role: (edge, _args, context) => roleOf(context, edge) },
};
