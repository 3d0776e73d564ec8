/** Widest first. A post stores the position of its audience in this list, so the order is a data format. */
export const AUDIENCES = ['PUBLIC', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME'] as const;
export type Audience = (typeof AUDIENCES)[number];

export const [PUBLIC, FOLLOWERS, CLOSE_FRIENDS, ONLY_ME] = [0, 1, 2, 3];
