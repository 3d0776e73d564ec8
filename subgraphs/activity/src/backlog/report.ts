import { longRead, perRequest, readBacklog, type Context, type Platform } from '@fanline/platform';
import { publicUserId, requireStaff } from '@fanline/users';
import type { Backlog } from '../generated/resolvers.ts';

const MOST_LISTED = 20;

async function read({ db, config }: Platform): Promise<Backlog> {
  const lanes = await readBacklog(db);
  const failing = lanes.some((lane) => lane.failing > 0)
    ? await db.prisma.outbox.findMany({
        where: { lastError: { not: null } },
        orderBy: { id: 'asc' },
        take: MOST_LISTED,
      })
    : [];
  return {
    lanes: lanes.map(({ lane, ...counts }) => ({
      name: lane,
      ...counts,
      isLate: counts.lagSeconds > config.LAG_DEADLINE_SECONDS,
    })),
    failingEvents: failing.map(({ kind, userId, subscriber, attempts, lastError, createdAt }) => ({
      kind,
      userId: userId === 0n ? null : publicUserId(userId),
      subscriber,
      attempts: attempts + 1,
      error: String(lastError),
      createdAt,
    })),
  };
}

/** It reads the whole outbox, which is large just when staff want to see it. So it queues with the largest reads. */
export const reportBacklog = perRequest(async (context: Context): Promise<Backlog> => {
  requireStaff(context);
  return longRead(context, Infinity, () => read(context.platform));
});
