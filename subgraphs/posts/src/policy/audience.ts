import { AUDIENCE } from '@fanline/users';
import { isReply, type Post, type ShownRow } from '../hydration/post.ts';
import { hasExpired } from './expiry.ts';
import { CLEAR, isWithheld, LIMITED } from './moderation.ts';

export type Audience = keyof typeof AUDIENCE;

/** A post stores the position of its audience in this list. */
export const AUDIENCES = Object.keys(AUDIENCE) as Audience[];

export const { PUBLIC, FOLLOWERS, CLOSE_FRIENDS, ONLY_ME, SPACE } = AUDIENCE;

/** Whether it is a SPACE post, or a reply in the thread of one. Such a post is not its author's to send to followers. */
export const isForSpace = ({ audience, threadAudience }: ShownRow): boolean =>
  audience === SPACE || threadAudience === SPACE;

/** Who can see a post that is no reply. A private account's PUBLIC is its followers. */
export const reachOf = ({ audience, author }: Post): number =>
  Math.max(audience, author.isPrivate ? FOLLOWERS : PUBLIC);

/** Only such a post can be reposted. */
export const isForEveryone = (post: Post): boolean =>
  reachOf(post) === PUBLIC && !isReply(post) && !isWithheld(post) && !hasExpired(post);

export const isLimited = ({ moderation, author }: Post): boolean => moderation === LIMITED || author.limited;

/** Neither limited nor withheld. */
export const isUnlimited = ({ moderation, author }: Post): boolean => moderation === CLEAR && !author.limited;

/** Only such a post is offered to strangers, as on a tag's page. */
export const isDiscoverable = (post: Post): boolean => isForEveryone(post) && isUnlimited(post);
