import { badInput, checkCount, MAX_PAGE, within, write } from '@fanline/platform';
import type { Context, Emit, Transaction } from '@fanline/platform';
import { requireStaffWriter, staffOf } from '../accounts/caller.ts';
import { requireAllowedOrigins } from '../accounts/media.ts';
import type { Space } from '../visibility/spaces.ts';
import {
  checkSpaceFields,
  checkSpaceKey,
  fieldsOfNewSpace,
  type SpaceFields,
  type SpaceInput,
} from './fields.ts';
import { lockSpace } from './lock.ts';
import { changesNothing, insertSpace, saveFields, spacesGate } from './save.ts';
import { loadSpaceKey, readSpaces } from './space.ts';

interface Item {
  key: string;
  fields: Partial<SpaceFields>;
  /** Its id, if it turns out to be new. */
  newId: bigint;
}

async function atPath<Result>(path: string, work: () => Result): Promise<Awaited<Result>> {
  try {
    return await work();
  } catch (error) {
    throw within(path, error);
  }
}

async function upsert(
  context: Context,
  tx: Transaction,
  emit: Emit,
  { key, fields, newId }: Item,
): Promise<Space> {
  const changedBy = { staff: staffOf(context) };
  // The space of a key may be deleted while this waits for its lock, and then the key is free.
  for (;;) {
    const claim = await tx.prisma.spaceKey.createMany({
      data: { key, spaceId: newId },
      skipDuplicates: true,
    });
    if (claim.count === 1) {
      requireAllowedOrigins(context, 'avatarId', [fields.avatarId]);
      tx.changes(loadSpaceKey.nameOf(key));
      return insertSpace(tx, emit, { id: newId, key, ...fieldsOfNewSpace(fields) }, changedBy);
    }
    const taken = await tx.prisma.spaceKey.findUnique({ where: { key } });
    // A backend may send a space whenever its own row is saved. That must not hold up those who join it.
    const [stored] = taken ? await tx.query(readSpaces, [taken.spaceId]) : [];
    if (stored?.deleted === false && changesNothing(stored, fields)) return stored;
    const space = taken && (await lockSpace(tx, taken.spaceId));
    if (!space || space.deleted) continue;
    requireAllowedOrigins(context, 'avatarId', [fields.avatarId], [space.avatarId]);
    return saveFields({ tx, emit, space, changedBy }, fields);
  }
}

export async function upsertSpaces(
  context: Context,
  inputs: { key: string; space: SpaceInput }[],
): Promise<Space[]> {
  const { platform } = context;
  await requireStaffWriter(context);
  await spacesGate(platform);
  const items: Item[] = [];
  for (const [at, { key, space }] of checkCount('spaces', inputs, MAX_PAGE).entries()) {
    if (items.some((item) => item.key === key)) throw badInput(`spaces.${at}.key`, 'is given twice');
    items.push({
      key: await atPath(`spaces.${at}`, () => checkSpaceKey(key)),
      fields: await atPath(`spaces.${at}.space`, () => checkSpaceFields(space)),
      newId: await platform.ids.next(),
    });
  }
  // Two calls take their locks in one order, so they cannot deadlock.
  const inOrder = [...items.entries()].toSorted(([, a], [, b]) => (a.key < b.key ? -1 : 1));
  return write(platform, async (tx, emit) => {
    const spaces: Space[] = [];
    for (const [at, item] of inOrder)
      spaces[at] = await atPath(`spaces.${at}.space`, () => upsert(context, tx, emit, item));
    return spaces;
  });
}
