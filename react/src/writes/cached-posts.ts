import { gql, type ApolloCache, type NormalizedCacheObject, type Reference } from '@apollo/client';

export const keyOf = (postId: string): string => `Post:${postId}`;

/** Undefined if the app's fragments do not select the field. */
export const cachedField = <Value>(
  cache: ApolloCache,
  postId: string,
  field: string,
  selection = '',
): Value | undefined =>
  cache.readFragment<Record<string, Value>>({
    id: keyOf(postId),
    fragment: gql(`fragment FanlinePost_${field} on Post { ${field} ${selection} }`),
    optimistic: true,
  })?.[field];

/** Unlike `cache.evict`, this also works as an optimistic change. */
export const evict = (cache: ApolloCache, postId: string): void =>
  void cache.modify({ id: keyOf(postId), fields: (_value, { DELETE }) => DELETE });

/** Takes an account's posts out of every list, thread and quote, also those that no screen shows now. */
export function evictPostsBy(cache: ApolloCache, userId: string): void {
  for (const [id, stored] of Object.entries(cache.extract() as NormalizedCacheObject)) {
    const author = stored?.author as Reference | undefined;
    if (stored?.__typename === 'Post' && author?.__ref === `User:${userId}`) cache.evict({ id });
  }
}

/** An evicted post reads as null, so `post(id:)` must ask the server again once the post may be back. */
export const forgetLookUps = (cache: ApolloCache): void => void cache.evict({ fieldName: 'post' });
