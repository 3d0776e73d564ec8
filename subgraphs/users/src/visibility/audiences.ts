import type { Standing } from './rules.ts';
import { FOLLOWING } from './states.ts';

/** Whom an account writes for. The first four are widest first. The numbers are stored, so they are a data format. */
export const AUDIENCE = { PUBLIC: 0, FOLLOWERS: 1, CLOSE_FRIENDS: 2, ONLY_ME: 3, SPACE: 4 };

const { PUBLIC, FOLLOWERS, CLOSE_FRIENDS } = AUDIENCE;

/** The narrowest of an author's audiences that another account is in, given its row about the author. It is in the wider ones too. */
export const narrowestAudienceOf = ({ state, closeFriendOf }: Standing): number =>
  state !== FOLLOWING ? PUBLIC : closeFriendOf ? CLOSE_FRIENDS : FOLLOWERS;

/** The same as SQL, for the row with this name. */
export const narrowestAudienceSql = (row: string): string =>
  `CASE WHEN ${row}.state <> ${FOLLOWING} THEN ${PUBLIC} WHEN ${row}.close_friend_of THEN ${CLOSE_FRIENDS} ELSE ${FOLLOWERS} END`;
