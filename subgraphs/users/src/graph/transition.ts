import { isDeepStrictEqual } from 'node:util';
import { write, type Emit, type Platform, type Transaction } from '@fanline/platform';
import { edgeChanged, type EdgeChange } from '../events.ts';
import { FOLLOWING, noEdge, NONE, REQUESTED, type Edge } from './edge.ts';

export type Change = Partial<Omit<Edge, 'userId' | 'otherId'>>;

export const ENDED: Change = { state: NONE, since: null, askedAtOpening: null };

export const followingNow = (): Change => ({ state: FOLLOWING, since: new Date(), askedAtOpening: null });

/** Orders all changes to one user's edges, and returns how many follows and requests the user has. */
export async function lockEdges(
  tx: Transaction,
  userId: bigint,
): Promise<{ following: number; requested: number }> {
  const [counts] = await tx.$queryRaw<[{ following: number; requested: number }]>`
    INSERT INTO following_counts (user_id) VALUES (${userId})
    ON CONFLICT (user_id) DO UPDATE SET following = following_counts.following RETURNING following, requested`;
  return counts;
}

export const findEdge = async (tx: Transaction, userId: bigint, otherId: bigint): Promise<Edge> =>
  (await tx.relationship.findUnique({ where: { userId_otherId: { userId, otherId } } })) ??
  noEdge(userId, otherId);

export const changeOf = ({ otherId, state, since, version }: Edge): EdgeChange => ({
  other: String(otherId),
  state,
  sinceMs: since?.getTime() ?? null,
  version,
});

export async function saveEdge(tx: Transaction, edge: Edge): Promise<void> {
  const { userId, otherId, ...fields } = edge;
  const where = { userId_otherId: { userId, otherId } };
  await tx.relationship.upsert({ where, create: edge, update: fields, select: { version: true } });
}

/**
 * The one way in which an edge changes; the caller holds `lockEdges` for its owner. Only a real change raises
 * the version, and only a new follow state moves the counts and emits an event.
 */
export async function applyChange(tx: Transaction, emit: Emit, before: Edge, change: Change): Promise<void> {
  if (isDeepStrictEqual({ ...before, ...change }, { ...before })) return;
  const after = { ...before, ...change, version: before.version + 1 };
  await saveEdge(tx, after);
  if (after.state === before.state) return;
  const moved = (state: number): number => Number(after.state === state) - Number(before.state === state);
  await tx.$executeRaw`UPDATE following_counts SET following = following + ${moved(FOLLOWING)},
    requested = requested + ${moved(REQUESTED)}, active_at = ${new Date()} WHERE user_id = ${after.userId}`;
  emit(edgeChanged, after.userId, changeOf(after));
}

/** Decides on the row as it is under the lock. Touches one shard. */
export function changeEdge(
  platform: Platform,
  userId: bigint,
  otherId: bigint,
  decide: (edge: Edge) => Change,
): Promise<void> {
  return write(platform, async (tx, emit) => {
    await lockEdges(tx, userId);
    const edge = await findEdge(tx, userId, otherId);
    await applyChange(tx, emit, edge, decide(edge));
  });
}
