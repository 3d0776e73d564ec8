import type { Subgraph } from '@fanline/platform';
import sdl from '../schema.graphql';
import { accounts } from './accounts/feature.ts';
import { blankIfMasked } from './accounts/mask.ts';
import { blocks } from './blocks/feature.ts';
import { cases } from './cases/feature.ts';
import { check } from './check/feature.ts';
import { closeFriends } from './close-friends/feature.ts';
import { follows } from './follows/feature.ts';
import { mutes } from './mutes/feature.ts';
import { relationships } from './relationships/feature.ts';
import { search } from './search/feature.ts';
import { signUp } from './sign-up/feature.ts';
import { spaces } from './spaces/feature.ts';
import { suggestions } from './suggestions/feature.ts';
import { visibility } from './visibility/feature.ts';

export const users: Subgraph = {
  name: 'users',
  sdl,
  // Blocks come before follows, so that an imported follow finds the blocks in place.
  features: [
    visibility,
    cases,
    check,
    accounts,
    relationships,
    blocks,
    follows,
    closeFriends,
    mutes,
    search,
    spaces,
    signUp,
    suggestions,
  ],
  guard: blankIfMasked,
};

// What the later subgraphs and the commands may use.
export {
  ACCOUNT_FIELDS,
  deletedAmong,
  idsOfSubjects,
  loadAccount,
  loadAccountByKey,
  parseUserId,
  publicUserId,
  subjectKey,
  type Account,
} from './accounts/account.ts';
export {
  dropUnusedAccounts,
  isNotDeletedSql,
  NAME_TYPE,
  NAMED_BEFORE,
  resolveNames,
  TIME_TYPE,
} from './accounts/bulk-create.ts';
export {
  isLiveSql,
  likelyCallerId,
  noAccount,
  ofCaller,
  refuseIfSuspended,
  requireAccount,
  requireNotDeleted,
  requireSignedIn,
  requireStaff,
  requireStaffWriter,
  requireStillLive,
  requireWriter,
  staffOf,
  viewerOf,
} from './accounts/caller.ts';
export { loadData } from './accounts/data.ts';
export type { Media } from './accounts/entities.ts';
export * from './accounts/events.ts';
export { findAccount, findAccountByPublicId, noSuchAccount } from './accounts/find.ts';
export { handleKey, withoutAt } from './accounts/handle.ts';
export { pageOfAccounts, type AccountConnection } from './accounts/list.ts';
export { checkMediaId, requireAllowedOrigins } from './accounts/media.ts';
export { lockAccountTarget, refuseOwnSuspension, statusOfAccount } from './accounts/moderated.ts';
export { contentOfProfile } from './accounts/profile.ts';
export { accountIdsAfter, everyAccount, ownersAfter } from './accounts/scan.ts';
export { noteStatuses } from './cases/bulk.ts';
export * from './cases/decide.ts';
export { eraseOwned } from './cases/erase.ts';
export * from './cases/events.ts';
export { casesLock, lockCases } from './cases/lock.ts';
export { decisionBehind, STATE_AFTER, type Action, type Ruling } from './cases/outcome.ts';
export * from './cases/queues.ts';
export * from './cases/status.ts';
export { askCheck, checkMessage, type Verdict } from './check/ask.ts';
export { columnsAfter, isChecked, refusedByCheck, runCheck } from './check/run.ts';
export { readFollowerCount, readRelationshipChanges, roughFollowingCount } from './follows/counts.ts';
export {
  fewFollowedIds,
  followedIds,
  latestUnmutedIds,
  someFollowerIds,
  unmutedFollowedIds,
} from './follows/ids.ts';
export { hasBellsSql, readBells } from './relationships/bells.ts';
export { countRouteChanges } from './relationships/bulk-change.ts';
export { whenContentVisible } from './relationships/content.ts';
export * from './relationships/events.ts';
export { PAGE_TYPES, pageByTime, pageOfActors, type Dated } from './relationships/list.ts';
export { FOLLOWERS, indexFollowers } from './relationships/followers.ts';
export { findRelationship, noRelationship, readRelationship } from './relationships/relationship.ts';
export { nameOfOwnRows, watchOwnRows } from './relationships/live.ts';
export * from './relationships/own-access.ts';
export { countRouteChange } from './relationships/lock.ts';
export {
  actInSpace,
  deciderOf,
  requireHigherThan,
  requireRole,
  requireRoleToRead,
  type Acting,
} from './spaces/acting.ts';
export * from './spaces/bulk-names.ts';
export { USERS_ENTITIES } from './spaces/entities.ts';
export * from './spaces/events.ts';
export { OF_A_SPACE } from './spaces/feature.ts';
export { contentOfSpace } from './spaces/fields.ts';
export { lockSpaceTarget, statusOfSpace } from './spaces/moderated.ts';
export { findAccesses, findSpaceByPublicId, noSuchSpace, whenReadable } from './spaces/find.ts';
export { membersWithRole } from './spaces/members.ts';
export {
  findMembership,
  homeSpaceIds,
  loadAccesses,
  loadMembershipRow,
  loadMemberships,
} from './spaces/membership.ts';
export { markAsHavingPosts, updateSpaceRow } from './spaces/save.ts';
export { loadSpace, parseSpaceId, publicSpaceId } from './spaces/space.ts';
export { BATCH_SAMPLING, LIVE_SAMPLING, walkFollows } from './suggestions/walk.ts';
export {
  canSeeContent,
  canSeeProfile,
  isBlockedEitherWay,
  isMuted,
  isSelfOrStaff,
  type Standing,
  type Viewer,
} from './visibility/rules.ts';
export { AUDIENCE, narrowestAudienceOf } from './visibility/audiences.ts';
export * from './visibility/spaces.ts';
export {
  BANNED,
  FOLLOWING,
  INVITED,
  JOINED,
  MODERATOR,
  OWNER,
  REQUESTED,
  ROLES,
} from './visibility/states.ts';
export {
  knownStandings,
  loadBlocks,
  loadRelationship,
  loadStandings,
  loadStandingsTowards,
  type Pair,
} from './relationships/standing.ts';
