// An item's key is stored, and is part of its id, its cursors and its events. Its form is therefore a data format.
import type { ItemType, Topic } from './topic.ts';
import { ITEM_TYPES } from './types.ts';

/** The ids and cursors that clients hold spell these types by their positions here. The list is closed. */
export const NUMBERED = [
  'FOLLOWED',
  'FOLLOW_REQUESTED',
  'REQUEST_ACCEPTED',
  'REACTED',
  'REPOSTED',
  'REPLIED',
  'QUOTED',
  'MENTIONED',
];

export const numberOf = ({ name }: ItemType): number | null =>
  NUMBERED.includes(name) ? NUMBERED.indexOf(name) : null;

/** How keys and cursors spell a type. An underscore would end that part of a key. */
export const prefixOf = (type: ItemType): string => String(numberOf(type) ?? type.name.replaceAll('_', '-'));

/** The indexes of `inbox_items` are on this. */
export const PREFIX_SQL = `split_part(key, '_', 1)`;

const BY_PREFIX = new Map(ITEM_TYPES.map((type) => [prefixOf(type), type]));

export const keyOf = ({ type, accountId, postId, day, detail }: Topic): string =>
  [prefixOf(type), accountId, postId, day, ...(detail ? [detail] : [])].join('_');

export const KEY = /^(\d|[A-Z-]+)_\d+_\d*_\d*(_[\w.-]+)?$/;

export function topicOf(key: string, at?: Date): Topic {
  const [prefix = '', accountId = '', postId, day, ...detail] = key.split('_');
  return {
    type: BY_PREFIX.get(prefix) as ItemType,
    accountId: BigInt(accountId),
    postId: postId ? BigInt(postId) : undefined,
    day: day ? Number(day) : undefined,
    detail: detail.join('_') || undefined,
    at,
  };
}

export const publicItemId = (userId: bigint, key: string): string => `i${userId}_${key}`;
