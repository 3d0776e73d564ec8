// A space as a target of moderation.
import type { Transaction } from '@fanline/platform';
import type { Target, Writing } from '../cases/decide.ts';
import type { Status } from '../cases/status.ts';
import type { Space } from '../visibility/spaces.ts';
import { lockSpace } from './lock.ts';
import { loadSpace, publicSpaceId } from './space.ts';

export const statusOfSpace = ({ moderation, labels }: Space): Status => ({ state: moderation, labels });

/** For the columns that no `space.updated` tells of. */
function updateUntold(tx: Transaction, id: bigint, data: Partial<Space>): Promise<unknown> {
  tx.changes(loadSpace.nameOf(id));
  return tx.prisma.space.update({ where: { id }, data });
}

export async function lockSpaceTarget({ tx }: Writing, id: bigint): Promise<Target | null> {
  const space = await lockSpace(tx, id);
  return (
    space && {
      ownerId: id,
      targetId: publicSpaceId(id),
      status: space.deleted ? null : statusOfSpace(space),
      save: ({ state, labels }) => updateUntold(tx, id, { moderation: state as Space['moderation'], labels }),
      saveServerData: (serverData) => updateUntold(tx, id, { serverData }),
    }
  );
}
