import { byPairs, definePairLoader, type Context, type Platform, type Relationship } from '@fanline/platform';

/** One user's row about another. */
export type Edge = Relationship;

export const NONE = 0;
export const REQUESTED = 1;
export const FOLLOWING = 2;

export const noEdge = (userId: bigint, otherId: bigint): Edge => ({
  userId,
  otherId,
  state: NONE,
  since: null,
  version: 0,
  askedAtOpening: null,
  blockedAt: null,
  blockedBy: false,
  mutedAt: null,
  mutedUntil: null,
  dismissed: false,
});

const readEdges = byPairs<Edge>(
  'read-edges',
  `user_id AS "userId", other_id AS "otherId", state, since, version, asked_at_opening AS "askedAtOpening",
    blocked_at AS "blockedAt", blocked_by AS "blockedBy", muted_at AS "mutedAt", muted_until AS "mutedUntil", dismissed`,
  'relationships',
  ['user_id', 'other_id'],
);

const loadRow = definePairLoader(readEdges, (edge) => [edge.userId, edge.otherId]);

export const loadEdge = async (context: Context, userId: bigint, otherId: bigint): Promise<Edge> =>
  (await loadRow(context, [userId, otherId])) ?? noEdge(userId, otherId);

export const readEdge = async (platform: Platform, userId: bigint, otherId: bigint): Promise<Edge> =>
  (await loadRow.fresh(platform, [userId, otherId])) ?? noEdge(userId, otherId);
