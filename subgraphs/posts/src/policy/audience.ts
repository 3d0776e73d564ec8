import { FOLLOWING, type Standing } from '@fanline/users';
import { isReply, type Post, type ShownRow } from '../hydration/post.ts';
import { CLEAR, isWithheld } from './moderation.ts';

/** The first four are widest first. A post stores the position of its audience in this list, so the order is a data format. */
export const AUDIENCES = ['PUBLIC', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME', 'SPACE'] as const;
export type Audience = (typeof AUDIENCES)[number];

export const [PUBLIC, FOLLOWERS, CLOSE_FRIENDS, ONLY_ME, SPACE] = [0, 1, 2, 3, 4];

/** Whether it is a SPACE post, or a reply in the thread of one. Such a post is not its author's to send to followers. */
export const isForSpace = ({ audience, threadAudience }: ShownRow): boolean =>
  audience === SPACE || threadAudience === SPACE;

/** Who can see a post that is no reply. A private account's PUBLIC is its followers. */
export const reachOf = ({ audience, author }: Post): number =>
  Math.max(audience, author.isPrivate ? FOLLOWERS : PUBLIC);

/** Only such a post can be reposted. */
export const isForEveryone = (post: Post): boolean =>
  reachOf(post) === PUBLIC && !isReply(post) && !isWithheld(post);

export const isUnlimited = ({ moderation, author }: Post): boolean => moderation === CLEAR && !author.limited;

/** Only such a post is offered to strangers, as on a tag's page. */
export const isDiscoverable = (post: Post): boolean => isForEveryone(post) && isUnlimited(post);

/** The narrowest of an author's audiences that another account is in, given its row about the author. It is in the wider ones too. */
export const narrowestAudienceOf = ({ state, closeFriendOf }: Standing): number =>
  state !== FOLLOWING ? PUBLIC : closeFriendOf ? CLOSE_FRIENDS : FOLLOWERS;
