import { jsonIn, type Context } from '@fanline/platform';
import { ACCOUNT_ENTITIES } from '../accounts/entities.ts';
import type { Space } from '../visibility/spaces.ts';
import { findSpaceByPublicId } from './find.ts';
import { publicSpaceId } from './space.ts';

export const spaceFields = {
  __resolveReference: ({ id }: { id: string }, context: Context): Promise<Space | null> =>
    findSpaceByPublicId(context, id),
  id: ({ id }: Space): string => publicSpaceId(id),
  avatar: ACCOUNT_ENTITIES.User.avatar,
  data: jsonIn('data'),
};

/** Resolvers for the keys and `@shareable` fields of this subgraph's entities, for the later subgraphs. */
export const USERS_ENTITIES = { ...ACCOUNT_ENTITIES, Space: spaceFields };
