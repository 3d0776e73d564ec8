import type { LinkChange, Subscriber } from '@fanline/platform';
import { followStarted } from '@fanline/users';
import { announce } from '../timelines/announce.ts';

/** Lets the processes in which a new follower listens index that listener under the followed account. */
export const announceFollows: Subscriber<LinkChange> = {
  name: 'announce-follows',
  kinds: [followStarted],
  handle(platform, events) {
    const follows = events.map(({ userId, data }) => ({
      readerId: userId,
      authorId: BigInt(data.other),
      sinceMs: data.sinceMs ?? 0,
    }));
    return Promise.resolve(announce(platform, { follows }));
  },
};
