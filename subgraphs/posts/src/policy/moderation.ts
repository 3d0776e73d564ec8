import type { ShownRow } from '../hydration/post.ts';

/**
 * A post stores the position of its state in this list, so the order is a data format. A SPACE post that its own author has
 * taken out is WITHDRAWN. The API calls that REMOVED, and no decision undoes it.
 */
export const MODERATION_STATES = ['CLEAR', 'REMOVED', 'HELD', 'LIMITED', 'WITHDRAWN'] as const;
export const [CLEAR, REMOVED, HELD, LIMITED, WITHDRAWN] = [0, 1, 2, 3, 4];

/** Such a post is seen only by its author and staff. */
export const isWithheld = ({ moderation }: Pick<ShownRow, 'moderation'>): boolean =>
  moderation !== CLEAR && moderation !== LIMITED;

export const isWithheldSql = (moderation = 'moderation'): string =>
  `${moderation} NOT IN (${CLEAR}, ${LIMITED})`;

/** The author's and the moderators' together. */
export const labelsOf = ({ labels, moderatorLabels }: ShownRow): string[] =>
  moderatorLabels.length === 0 ? labels : [...new Set([...labels, ...moderatorLabels])];

/** Widest first. A post stores the position of its policy in this list, so the order is a data format. */
export const REPLY_POLICIES = ['EVERYONE', 'FOLLOWERS', 'FOLLOWED', 'MENTIONED', 'NOBODY'] as const;
export type ReplyPolicy = (typeof REPLY_POLICIES)[number];
