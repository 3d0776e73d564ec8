import { write, type Context } from '@fanline/platform';
import type { Parties } from './parties.ts';
import { applyChange, ENDED, findEdge, lockEdges } from './transition.ts';

/** Writes both users' rows under both locks, so that no follow slips past and each user's own row tells all. */
function setBlocked({ platform }: Context, { me, user }: Parties, blocked: boolean): Promise<void> {
  return write(platform, async (tx, emit) => {
    for (const id of me.id < user.id ? [me.id, user.id] : [user.id, me.id]) await lockEdges(tx, id);
    const mine = await findEdge(tx, me.id, user.id);
    const theirs = await findEdge(tx, user.id, me.id);
    const ended = blocked ? ENDED : {};
    await applyChange(tx, emit, mine, {
      ...ended,
      blockedAt: blocked ? (mine.blockedAt ?? new Date()) : null,
    });
    await applyChange(tx, emit, theirs, { ...ended, blockedBy: blocked });
  });
}

export const block = (context: Context, parties: Parties): Promise<void> =>
  setBlocked(context, parties, true);

export const unblock = (context: Context, parties: Parties): Promise<void> =>
  setBlocked(context, parties, false);
