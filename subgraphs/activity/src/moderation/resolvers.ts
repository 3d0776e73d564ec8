import type { Resolvers } from '../generated/resolvers.ts';
import { appeal } from './appeal.ts';
import { appealOf, contentOf, decisionsOf, reportsOf } from './case.ts';
import { decide, setServerData } from './decide.ts';
import { findCase, listCases } from './queue.ts';
import { report } from './report.ts';
import { loadReasons } from './rows.ts';
import { moderationOfAccount, moderationOfPost, moderationOfSpace } from './standing.ts';

export const resolvers: Resolvers = {
  Query: {
    reportReasons: (_root, _args, { platform }) => platform.config.REPORT_REASONS,
    moderationCases: (_root, args, context) => listCases(context, args),
    moderationCase: (_root, { targetId }, context) => findCase(context, targetId),
  },
  Mutation: {
    report: (_root, args, context) => report(context, args).then(() => args),
    decide: (_root, { input }, context) => decide(context, input).then(() => input),
    appeal: (_root, args, context) => appeal(context, args).then(() => args),
    setServerData: (_root, args, context) => setServerData(context, args).then(() => args),
  },
  Post: { moderation: (post, _args, context) => moderationOfPost(context, post) },
  User: { moderation: (account, _args, context) => moderationOfAccount(context, account) },
  Space: { moderation: (space, _args, context) => moderationOfSpace(context, space) },
  ModerationCase: {
    id: ({ targetId }) => `c${targetId}`,
    target: ({ found }) => found.shown,
    content: (shown, _args, context) => contentOf(context, shown),
    reasons: (shown, _args, context) => loadReasons(context, shown),
    latestReports: (shown, _args, context) => reportsOf(context, shown),
    decisions: (shown, _args, context) => decisionsOf(context, shown),
    appeal: (shown, _args, context) => appealOf(context, shown),
  },
};
