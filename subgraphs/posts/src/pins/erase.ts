import { defineSweep, type Sql } from '@fanline/platform';
import { spaceDeleted } from '@fanline/users';
import { defineErasure } from '../posts/erase.ts';

async function deletePins({ prisma }: Sql, ownerId: bigint): Promise<void> {
  await prisma.pin.deleteMany({ where: { ownerId } });
}

/** A space's pin of an erased account's post holds only ids, and goes when its room is needed. */
export const erasePins = defineErasure('pins', deletePins);

export const sweepPins = defineSweep('sweep-pins', spaceDeleted, [
  { name: 'pins', run: ({ db }, { userId: spaceId }) => deletePins(db, spaceId).then(() => null) },
]);
