import type { Subscriber } from '@fanline/platform';
import { followStarted, membershipStarted, membershipUpdated } from '@fanline/users';
import { tagFollowed } from '../routes/tags.ts';
import { announce } from '../timelines/announce.ts';

/** Lets the processes in which an account listens file it under a new route: a followed account, a space or a tag. */
export const announceFollows: Subscriber<{ other: string; sinceMs: number | null }> = {
  name: 'announce-follows',
  kinds: [followStarted, membershipStarted, membershipUpdated, tagFollowed],
  handle(platform, events) {
    const follows = events.map(({ kind, userId, data, createdAt }) => ({
      readerId: userId,
      route: BigInt(data.other),
      // A member who brings a space back into their feed has been in it for longer.
      sinceMs: kind === membershipUpdated.name ? createdAt.getTime() : (data.sinceMs ?? 0),
    }));
    return Promise.resolve(announce(platform, { follows }));
  },
};
