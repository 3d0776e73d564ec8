import { rulesOf, WHOLE_FEED, withoutEchoes, type Circle, type Reading, type Rule } from '@fanline/posts';
import { followedIds, FOLLOWING, isMuted, loadRelationship, roughFollowingCount } from '@fanline/users';

const HOME_RULES: Rule[] = [
  {
    name: 'own or followed',
    allows: ({ authorId }, { viewer, relationship, repost }) =>
      (repost?.by.id ?? authorId) === viewer.id || (repost?.relationship ?? relationship).state === FOLLOWING,
  },
  {
    name: 'not muted',
    allows: (_post, { relationship, repost, now }) =>
      !isMuted(relationship, now) && !(repost && isMuted(repost.relationship, now)),
  },
];

const followedBy = (readerId: bigint): Circle => ({
  name: `followed by ${readerId}`,
  roughSize: ({ platform }) => roughFollowingCount(platform, readerId),
  ids: ({ platform }) => followedIds(platform, readerId),
  has: async (context, userId) => (await loadRelationship(context, readerId, userId)).state === FOLLOWING,
});

/** Decides what is in the reader's home feed. Staff get no more there than anyone else. */
export const homeOf = (readerId: bigint, filter = WHOLE_FEED): Reading =>
  withoutEchoes(readerId, [...rulesOf(filter), ...HOME_RULES], followedBy(readerId));
