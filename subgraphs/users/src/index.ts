import type { Subgraph } from '@fanline/platform';
import sdl from '../schema.graphql';
import { eraseEdges } from './accounts/delete.ts';
import { auditCounts } from './audit/counts.ts';
import { auditFollowerIndex } from './audit/follower-index.ts';
import { indexFollowers } from './graph/follower-index.ts';
import { acceptPendingRequests } from './graph/requests.ts';
import { resolvers } from './resolvers.ts';
import { refreshSuggestions } from './suggestions/batch.ts';

export const users: Subgraph = {
  name: 'users',
  sdl,
  resolvers,
  handlers: [indexFollowers, acceptPendingRequests, eraseEdges],
  jobs: [refreshSuggestions],
  audits: [auditFollowerIndex, auditCounts],
};

export {
  handleKey,
  loadAccount,
  parseUserId,
  publicUserId,
  type Account,
  type Profile,
} from './accounts/account.ts';
export { mediaFields, profileFields, type Media } from './accounts/fields.ts';
export { checkMediaId, checkProfile } from './accounts/profile.ts';
export { accountIdsAfter } from './accounts/scan.ts';
export {
  readAsCaller,
  requireAccount,
  requireNotDeleted,
  requireStaffWriter,
  requireWriter,
  viewerOf,
} from './accounts/viewer.ts';
export { authorDeleted, edgeChanged, followIndexed } from './events.ts';
export { defineCount, loadFollowerCount } from './graph/counts.ts';
export { FOLLOWING, loadEdge, readEdge } from './graph/edge.ts';
export { feedingIds, followedIds } from './graph/followed.ts';
export { someFollowerIds } from './graph/follower-index.ts';
export { popularAccounts } from './suggestions/popular.ts';
export { BATCH_SAMPLING, LIVE_SAMPLING, walkTwoHops } from './suggestions/two-hop.ts';
export { feedsReaderSql, isInFeed, isShownInFeed } from './visibility.ts';
export { findVisibleAccount, isContentVisible, whenContentVisible } from './visible.ts';
export { bulkUsers } from './bulk/accounts.ts';
export { bulkBlocks, bulkDismissals, bulkFollows, bulkMutes } from './bulk/edges.ts';
export { GRAPH_EXPORTS } from './bulk/export.ts';
export { resolveNames } from './bulk/names.ts';
