import type { Subgraph } from '@fanline/platform';
import { USERS_ENTITIES } from '@fanline/users';
import sdl from '../schema.graphql';
import { abilities } from './abilities/feature.ts';
import { bookmarks } from './bookmarks/feature.ts';
import { changes } from './changes/feature.ts';
import { hydration } from './hydration/feature.ts';
import { marks } from './marks/feature.ts';
import { mentions } from './mentions/feature.ts';
import { mutedThreads } from './muted-threads/feature.ts';
import { mutedWords } from './muted-words/feature.ts';
import { pins } from './pins/feature.ts';
import { pipeline } from './pipeline/feature.ts';
import { hydrating } from './pipeline/selection.ts';
import { placements } from './placements/feature.ts';
import { policy } from './policy/feature.ts';
import { polls } from './polls/feature.ts';
import { posts as plainPosts } from './posts/feature.ts';
import { quotes } from './quotes/feature.ts';
import { reactions } from './reactions/feature.ts';
import { replies } from './replies/feature.ts';
import { replyLists } from './reply-lists/feature.ts';
import { reposts } from './reposts/feature.ts';
import { search } from './search/feature.ts';
import { shownLess } from './shown-less/feature.ts';
import { sources } from './sources/feature.ts';
import { spaceFeeds } from './space-feeds/feature.ts';
import { tags } from './tags/feature.ts';
import { text } from './text/feature.ts';
import { timers } from './timers/feature.ts';
import { top } from './top/feature.ts';
import { writing } from './writing/feature.ts';

export const posts: Subgraph = {
  name: 'posts',
  sdl,
  features: [
    text,
    hydration,
    policy,
    pipeline,
    sources,
    plainPosts,
    abilities,
    quotes,
    mutedWords,
    mentions,
    tags,
    search,
    replies,
    writing,
    timers,
    marks,
    reposts,
    reactions,
    polls,
    bookmarks,
    mutedThreads,
    shownLess,
    placements,
    top,
    replyLists,
    spaceFeeds,
    pins,
    changes,
  ],
  borrowed: USERS_ENTITIES,
  guard: hydrating,
};

// What the later subgraphs and the commands may use.
export * from './hydration/facts.ts';
export * from './hydration/key.ts';
export { loadRows } from './hydration/load.ts';
export { readAhead } from './hydration/read-ahead.ts';
export { readPostRow, type Post, type ShownRow } from './hydration/post.ts';
export { MARKS, REPOST, targetOf } from './marks/association.ts';
export { isBallot, optionsIn } from './marks/ballots.ts';
export { kindsOf } from './marks/settings.ts';
export * from './marks/events.ts';
export * from './marks/lately.ts';
export * from './marks/engagement.ts';
export { countRepeatedReactors } from './marks/overlaps.ts';
export { loadMarks, OWN_MARKS } from './marks/read.ts';
export * from './marks/latest-markers.ts';
export { lastAnswered } from './replies/latest.ts';
export { loadShownLess } from './shown-less/rows.ts';
export { mentionedIds } from './text/mentions.ts';
export { isThreadMuted } from './muted-threads/mutes.ts';
export * from './muted-words/rule.ts';
export { endWatchWithMutedWords } from './muted-words/words.ts';
export * from './pipeline/check.ts';
export * from './pipeline/check-for-each.ts';
export * from './pipeline/read.ts';
export { selectedIn } from './pipeline/selection.ts';
export { newestInSpaces } from './placements/read.ts';
export { AUDIENCES, isDiscoverable, isForEveryone, isForSpace, isUnlimited } from './policy/audience.ts';
export { isWithheld, labelsOf, REMOVED } from './policy/moderation.ts';
export { PLACES, placesOf } from './policy/placement.ts';
export { loadReach, type Reach } from './policy/reach.ts';
export * from './policy/reporting.ts';
export type { Rule } from './policy/rule.ts';
export {
  ifVisible,
  mayReadItsSpace,
  moderatesItsSpace,
  NO_BLOCK,
  type VisiblePost,
} from './policy/seeing.ts';
export { readVoters } from './polls/voters.ts';
export { loadForPolicy, noSuchPost } from './posts/act.ts';
export { lockAccounts } from './posts/bulk.ts';
export { lockAccount } from './posts/count.ts';
export { POST_ENTITIES } from './posts/entities.ts';
export { asOwner, defineErasure } from './posts/erase.ts';
export {
  idsIn,
  postCreated,
  pollEnded,
  postDeleted,
  postExpired,
  postReleased,
  postTakenOut,
  postUpdated,
  type PostChange,
} from './posts/events.ts';
export { newestPublic } from './posts/recent.ts';
export { withoutEchoes } from './reposts/echoes.ts';
export { entriesBy, entriesIn, type Circle } from './reposts/other-entries.ts';
export { noMutedQuote } from './quotes/quoted.ts';
export { termsOf } from './search/terms.ts';
export * from './sources/authors.ts';
export * from './sources/feed.ts';
export * from './sources/filter.ts';
export { type Entries, type Range, type Wanted } from './sources/range.ts';
export { mayHaveTags, tagName, tagNamesOf, tagRoute, tagsIn, withoutHash } from './tags/find.ts';
export { TAGGED } from './tags/indexing.ts';
export { postsTagged } from './tags/list.ts';
export { contentOfPost } from './writing/content.ts';
export { lockPostTarget, statusOfPost } from './writing/moderated.ts';
