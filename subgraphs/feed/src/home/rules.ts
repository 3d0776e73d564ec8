import {
  NO_MUTED_WORD,
  noMutedQuote,
  rulesOf,
  WHOLE_FEED,
  withoutEchoes,
  type Circle,
  type Reading,
  type Rule,
} from '@fanline/posts';
import { followedIds, FOLLOWING, isMuted, loadRelationship, roughFollowingCount } from '@fanline/users';

export const OWN_OR_FOLLOWED: Rule = {
  name: 'own or followed',
  allows: ({ authorId }, { viewer, relationship, repost }) =>
    (repost?.by.id ?? authorId) === viewer.id || (repost?.relationship ?? relationship).state === FOLLOWING,
};

/** What an account has chosen not to hear, in its home feed, For you and its inbox. */
export const MUTE_RULES: Rule[] = [
  {
    name: 'not muted',
    allows: (_post, { relationship, repost, now }) =>
      !isMuted(relationship, now) && !(repost && isMuted(repost.relationship, now)),
  },
  NO_MUTED_WORD,
];

/** The home feed and For you leave out quotes of muted accounts too. */
export const FEED_MUTE_RULES: Rule[] = [...MUTE_RULES, noMutedQuote()];

export const followedBy = (readerId: bigint): Circle => ({
  name: `followed by ${readerId}`,
  roughSize: ({ platform }) => roughFollowingCount(platform, readerId),
  ids: ({ platform }) => followedIds(platform, readerId),
  has: async (context, userId) => (await loadRelationship(context, readerId, userId)).state === FOLLOWING,
});

/** Decides what is in the reader's home feed. Staff get no more there than anyone else. */
export function homeOf(readerId: bigint, filter = WHOLE_FEED, { withEchoes = false } = {}): Reading {
  const rules = [...rulesOf(filter), OWN_OR_FOLLOWED, ...FEED_MUTE_RULES];
  return withEchoes
    ? { viewer: { id: readerId, isStaff: false }, rules }
    : withoutEchoes(readerId, rules, followedBy(readerId));
}
