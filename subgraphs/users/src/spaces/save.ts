// The steps that every way of making or changing a space shares. Each runs in the caller's transaction.
import {
  defineGate,
  Refusal,
  type Emit,
  type Platform,
  type Statement,
  type Transaction,
} from '@fanline/platform';
import type { CheckedColumns } from '../check/run.ts';
import type { Space } from '../visibility/spaces.ts';
import type { Acting } from './acting.ts';
import { spaceCreated, spaceUpdated, type ChangedBy } from './events.ts';
import { refuseOpening, type SpaceFields } from './fields.ts';
import { lockSpace } from './lock.ts';
import { termsOfSpace } from './search.ts';
import { loadSpace } from './space.ts';

/** The previous release would send a space's posts to their authors' followers, and leave an erased account's memberships. */
export const spacesGate = defineGate('Making a space');

async function saveTerms({ prisma }: Transaction, space: Space, before?: Space): Promise<void> {
  const [terms, stored] = [termsOfSpace(space), before ? termsOfSpace(before) : []];
  if (String(terms) === String(stored) && space.kind === before?.kind) return;
  if (before) await prisma.spaceTerm.deleteMany({ where: { spaceId: space.id } });
  await prisma.spaceTerm.createMany({
    data: terms.map((term) => ({ spaceId: space.id, term, kind: space.kind })),
  });
}

export async function insertSpace(
  tx: Transaction,
  emit: Emit,
  fields: SpaceFields & CheckedColumns & Pick<Space, 'id' | 'key'>,
  changedBy: ChangedBy,
): Promise<Space> {
  const space = (await tx.prisma.space.create({ data: { createdAt: new Date(), ...fields } })) as Space;
  tx.changes(loadSpace.nameOf(space.id));
  await saveTerms(tx, space);
  emit(spaceCreated, space.id, { version: space.version, ...changedBy });
  return space;
}

type Locked = Pick<Acting, 'tx' | 'emit' | 'space' | 'changedBy'>;

/** Raises the version and emits the event, even with no changes. */
export async function updateSpaceRow(
  { tx, emit, space: before, changedBy }: Locked,
  changes: Partial<Space> = {},
  kind = spaceUpdated,
): Promise<Space> {
  const [{ id }, version] = [before, before.version + 1];
  const space = (await tx.prisma.space.update({ where: { id }, data: { ...changes, version } })) as Space;
  tx.changes(loadSpace.nameOf(id));
  await saveTerms(tx, space, before);
  emit(kind, id, { version, ...changedBy });
  return space;
}

export const changesNothing = (space: Space, changes: Partial<SpaceFields>): boolean =>
  Object.entries(changes).every(([name, value]) => space[name as keyof SpaceFields] === value);

export async function saveFields(
  locked: Locked,
  changes: Partial<SpaceFields>,
  checked?: CheckedColumns,
): Promise<Space> {
  const { space } = locked;
  if (changesNothing(space, changes)) return space;
  refuseOpening(space, changes);
  return updateSpaceRow(locked, { ...changes, ...checked });
}

const markPosts: Statement<never> = {
  name: 'mark-space-with-posts',
  text: 'UPDATE spaces SET has_posts = true WHERE id = $1',
};

/** Call it before a post is written into the space, so that `refuseOpening` cannot miss that post. */
export async function markAsHavingPosts({ db }: Platform, seen: Space): Promise<void> {
  if (seen.hasPosts) return;
  await db.transaction(async (tx) => {
    const space = await lockSpace(tx, seen.id);
    if (space?.reading !== seen.reading || space.joining !== seen.joining)
      throw new Refusal('CONFLICT', 'Who may read the space has just changed', { field: 'spaceIds' });
    await tx.query(markPosts, seen.id);
  });
}
