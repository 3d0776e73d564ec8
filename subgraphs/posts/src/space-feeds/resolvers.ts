import { whenReadable } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { listSpacePosts } from './feed.ts';

export const resolvers: Resolvers = { Space: { feed: whenReadable(listSpacePosts) } };
