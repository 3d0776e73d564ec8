import { gql, type ApolloCache } from '@apollo/client';

type Follows = { following?: boolean; followedBy?: boolean };

export interface RelationshipAnswer {
  me: { id: string };
  user: { id: string; relationship: Follows };
}

const FOLLOWS = gql`
  fragment FanlineFollows on User {
    relationship {
      following
      followedBy
    }
  }
`;

/** As much of the two as the app's fragments select. */
export const cachedFollows = (cache: ApolloCache, userId: string): Follows =>
  cache.readFragment<{ relationship?: Follows | null }>({
    id: `User:${userId}`,
    fragment: FOLLOWS,
    optimistic: true,
    returnPartialData: true,
  })?.relationship ?? {};

/** The server counts followers seconds later, so its answer cannot give these counts. The cache moves them by one. */
export function moveFollowCounts(
  cache: ApolloCache,
  before: Follows,
  { me, user }: RelationshipAnswer,
): void {
  function move(userId: string, count: string, follow: keyof Follows): void {
    if (before[follow] === undefined) return;
    const step = Number(user.relationship[follow]) - Number(before[follow]);
    cache.modify({ id: `User:${userId}`, fields: { [count]: (value) => Math.max(0, Number(value) + step) } });
  }
  move(user.id, 'followerCount', 'following');
  move(user.id, 'followingCount', 'followedBy');
  move(me.id, 'followerCount', 'followedBy');
}
