import type { Resolvers } from '../generated/resolvers.ts';
import { reportBacklog } from './report.ts';

export const resolvers: Resolvers = {
  Query: { backlog: (_root, _args, context) => reportBacklog(context) },
};
