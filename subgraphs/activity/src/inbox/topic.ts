import type { PostKey } from '@fanline/posts';

/** An item stores the position of its type in this list, so the order is a data format. */
export const ITEM_TYPES = [
  'FOLLOWED',
  'FOLLOW_REQUESTED',
  'REQUEST_ACCEPTED',
  'REACTED',
  'REPOSTED',
  'REPLIED',
  'QUOTED',
  'MENTIONED',
] as const;
export type ItemType = (typeof ITEM_TYPES)[number];

/** What an inbox item is about. An inbox has one item for each topic. */
export interface Topic {
  type: ItemType;
  /** The author of its post. With no post, the one actor, or for a group the inbox's owner. */
  accountId: bigint;
  postId: bigint | null;
  /** Set for a group, which has the actors of this day. */
  day: number | null;
}

export const postOf = ({ accountId, postId }: Topic): PostKey | null =>
  postId === null ? null : { authorId: accountId, id: postId };

/** It is stored, so its form is a data format. */
export const keyOf = ({ type, accountId, postId, day }: Topic): string =>
  [ITEM_TYPES.indexOf(type), accountId, postId, day].join('_');

export const KEY = /^\d_\d+_\d*_\d*$/;

export function topicOf(key: string): Topic {
  const [type, accountId = '', postId, day] = key.split('_');
  return {
    type: ITEM_TYPES[Number(type)] as ItemType,
    accountId: BigInt(accountId),
    postId: postId ? BigInt(postId) : null,
    day: day ? Number(day) : null,
  };
}

export const publicItemId = (userId: bigint, key: string): string => `i${userId}_${key}`;
