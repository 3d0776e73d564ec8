import {
  emitAlone,
  requireNoImport,
  write,
  type Context,
  type Handler,
  type Platform,
} from '@fanline/platform';
import { accountDeleted, authorDeleted, type Sweep } from '../events.ts';
import { NONE } from '../graph/edge.ts';
import { sweepFollowers, SWEEP_BATCH } from '../graph/sweep.ts';
import { changeEdge, ENDED, lockEdges } from '../graph/transition.ts';
import { handleKey, subjectKey } from './account.ts';
import { lockAccount } from './update.ts';
import { requireWriter } from './viewer.ts';

const ERASED_PROFILE = { subject: '', handle: '', displayName: '', bio: null, avatarId: null };
const ERASED_EDGE = {
  ...ENDED,
  blockedAt: null,
  blockedBy: false,
  mutedAt: null,
  mutedUntil: null,
  dismissed: false,
};

/** The mark hides everything at once; the edges and posts then go in batches. */
export async function deleteAccount(context: Context): Promise<bigint> {
  const { id } = await requireWriter(context);
  await write(context.platform, async (tx, emit) => {
    const { handle, subject } = await lockAccount(tx, id);
    await tx.user.update({ where: { id }, data: { ...ERASED_PROFILE, deleted: true } });
    for (const key of [handleKey(handle), subjectKey(subject)])
      await tx.userKey.deleteMany({ where: { key } });
    await tx.suggestion.deleteMany({ where: { userId: id } });
    emit(accountDeleted, id, { side: 'own', after: '0' });
    emit(accountDeleted, id, { side: 'followers', after: '0' });
    emit(authorDeleted, id, {});
  });
  return id;
}

async function eraseOwnEdges(platform: Platform, userId: bigint, after: bigint): Promise<bigint | null> {
  const edges = await platform.db.transaction(async (tx) => {
    // A follow that saw the account alive holds this lock until it commits.
    await lockEdges(tx, userId);
    return tx.relationship.findMany({
      where: { userId, otherId: { gt: after } },
      orderBy: { otherId: 'asc' },
      take: SWEEP_BATCH,
    });
  });
  for (const { otherId, blockedAt, blockedBy } of edges) {
    if (blockedAt || blockedBy) await changeEdge(platform, otherId, userId, () => ERASED_EDGE);
    await changeEdge(platform, userId, otherId, () => ERASED_EDGE);
  }
  return edges[SWEEP_BATCH - 1]?.otherId ?? null;
}

export const eraseEdges: Handler<Sweep & { side: string }> = {
  kind: accountDeleted,
  async handle(platform, events) {
    await requireNoImport(platform);
    for (const { userId, data } of events) {
      const last =
        data.side === 'own'
          ? await eraseOwnEdges(platform, userId, BigInt(data.after))
          : await sweepFollowers(
              platform,
              userId,
              BigInt(data.after),
              (state) => state !== NONE,
              () => ERASED_EDGE,
            );
      if (last !== null)
        await emitAlone(platform, accountDeleted, userId, { side: data.side, after: String(last) });
    }
  },
};
