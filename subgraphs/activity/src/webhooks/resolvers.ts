import type { Resolvers } from '../generated/resolvers.ts';
import { reportReceivers } from './report.ts';

export const resolvers: Resolvers = {
  Query: { webhookReceivers: (_root, _args, context) => reportReceivers(context) },
};
