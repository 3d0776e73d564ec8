// In Stream's activity feeds it is feeds that follow one another, and a feed is named by a group and an id: `timeline:wren`.
import { isObject, quote, type JsonObject } from '../cells.ts';
import type { Converted } from './json-rows.ts';

/** A feed of any other group may be a topic's, whose id could be some account's subject by chance. */
function toFollow(from: unknown, to: unknown, others: JsonObject = {}): Converted {
  const follower = /^(?:timeline\w*|user):(.+)$/.exec(String(from))?.[1];
  const followee = /^user:(.+)$/.exec(String(to))?.[1];
  if (follower && followee) return { row: { follower, followee, ...others } };
  return {
    row: { feed_id: from, target_id: to, ...others },
    fault: `${quote(from ?? '')} follows ${quote(to ?? '')}, but only a timeline: or user: feed that follows a user: feed is a follow between accounts`,
  };
}

/** Any other object is returned as it is. */
export function fromStream(item: JsonObject): Converted[] {
  const { data } = item;
  if (typeof item.feed_id === 'string' && item.feed_id.includes(':') && 'target_id' in item) {
    const { feed_id: from, target_id: to, ...others } = item;
    return [toFollow(from, to, others)];
  }
  if (item.instruction === 'follow' && Array.isArray(data))
    return data.map((to) => toFollow(item.feedId, to));
  if (item.type !== 'follow' || !isObject(data) || !('source_fid' in data)) return [{ row: item }];
  const { source_fid: from, target_fid: to, ...others } = data;
  return [toFollow(from, to, others)];
}
