import type { Subgraph } from '@fanline/platform';
import { ACCOUNT_ENTITIES } from '@fanline/users';
import sdl from '../schema.graphql';
import { bookmarks } from './bookmarks/feature.ts';
import { marks } from './marks/feature.ts';
import { mentions } from './mentions/feature.ts';
import { mutedWords } from './muted-words/feature.ts';
import { pipeline } from './pipeline/feature.ts';
import { posts as plainPosts } from './posts/feature.ts';
import { quotes } from './quotes/feature.ts';
import { reactions } from './reactions/feature.ts';
import { replies } from './replies/feature.ts';
import { reposts } from './reposts/feature.ts';
import { tags } from './tags/feature.ts';
import { visibility } from './visibility/feature.ts';
import { writing } from './writing/feature.ts';

export const posts: Subgraph = {
  name: 'posts',
  sdl,
  features: [
    visibility,
    pipeline,
    plainPosts,
    mutedWords,
    mentions,
    tags,
    replies,
    quotes,
    writing,
    marks,
    reposts,
    reactions,
    bookmarks,
  ],
  borrowed: ACCOUNT_ENTITIES,
};

// What the later subgraphs and the commands may use.
export { MARKS, REPOST, targetOf } from './marks/association.ts';
export * from './marks/events.ts';
export { latestReactions, mostMarked } from './marks/lately.ts';
export { readEngagement, type Engagement } from './marks/engagement.ts';
export { loadMarks } from './marks/read.ts';
export { mentionedIds } from './mentions/find.ts';
export {
  knowMutedWords,
  loadMutedWords,
  mutedKeysSql,
  NO_MUTED_WORD,
  type MutedKeys,
} from './muted-words/rule.ts';
export { newestAmong } from './pipeline/among.ts';
export { candidatesOfTags } from './pipeline/cache.ts';
export {
  checkFilter,
  filterValues,
  forEachFilter,
  rulesOf,
  WHOLE_FEED,
  type Filter,
  type FilterArgs,
  type Narrowing,
} from './pipeline/filter.ts';
export {
  BOTTOM,
  isNewer,
  keyInText,
  parsePostCursor,
  parsePostId,
  postCursor,
  publicPostId,
  TOP,
  type PostKey,
} from './pipeline/key.ts';
export { readPostRow, type Candidate } from './pipeline/load.ts';
export { narrowSql, newestKeys, newestKeysSql, newestPosts, newestTagsSql } from './pipeline/newest.ts';
export { rangeValues, type Range } from './pipeline/range.ts';
export { narrow } from './pipeline/sharded.ts';
export {
  checkEntries,
  findPost,
  readPosts,
  toPostPage,
  whyLeftOut,
  type FoundPosts,
  type PostEdge,
  type Reading,
} from './pipeline/read.ts';
export { noSuchPost } from './posts/act.ts';
export { lockAccounts } from './posts/bulk.ts';
export { lockAccount } from './posts/count.ts';
export { POST_ENTITIES } from './posts/entities.ts';
export { defineErasure } from './posts/erase.ts';
export { postCreated, postDeleted, postUpdated, type PostChange } from './posts/events.ts';
export { newestPublic } from './posts/recent.ts';
export { withoutEchoes } from './reposts/echoes.ts';
export { entriesBy, entriesIn, type Circle } from './reposts/other-entries.ts';
export { allowsRepost, isForEveryone, type Facts, type Rule, type VisiblePost } from './visibility/rules.ts';
export { noMutedQuote } from './quotes/rule.ts';
