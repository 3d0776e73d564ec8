import type { Resolvers } from '../generated/resolvers.ts';
import { listReplies, listThread } from './list.ts';

export const resolvers: Resolvers = { Post: { replies: listReplies, thread: listThread } };
