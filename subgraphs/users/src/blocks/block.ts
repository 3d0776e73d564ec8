import { write, type Context } from '@fanline/platform';
import { applyChange, NOT_FOLLOWING } from '../relationships/change.ts';
import { lockRelationships } from '../relationships/lock.ts';
import type { Parties } from '../relationships/parties.ts';
import { findRelationship } from '../relationships/relationship.ts';

/** Writes both accounts' rows under both locks, so that no follow slips past, and each one's own row tells of the block. */
export function setBlocked({ platform }: Context, { me, user }: Parties, blocked: boolean): Promise<void> {
  return write(platform, async (tx, emit) => {
    for (const id of me.id < user.id ? [me.id, user.id] : [user.id, me.id]) await lockRelationships(tx, id);
    const mine = await findRelationship(tx, me.id, user.id);
    const theirs = await findRelationship(tx, user.id, me.id);
    const ended = blocked ? NOT_FOLLOWING : {};
    await applyChange(tx, emit, mine, {
      ...ended,
      blockedAt: blocked ? (mine.blockedAt ?? new Date()) : null,
    });
    await applyChange(tx, emit, theirs, { ...ended, blockedBy: blocked });
  });
}
