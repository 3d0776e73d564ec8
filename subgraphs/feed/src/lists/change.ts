import { checkName, Refusal } from '@fanline/platform';
import type { Context, Transaction } from '@fanline/platform';
import { asOwner, defineErasure } from '@fanline/posts';
import {
  deletedAmong,
  findAccountByPublicId,
  noSuchAccount,
  parseUserId,
  requireWriter,
} from '@fanline/users';
import { MOST_LISTS, MOST_MEMBERS, parseListId, type List, type ListKey } from './list.ts';

export const checkListName = (field: string, name: string): string => checkName(field, name.trim(), 100);

const noSuchList = (): Refusal => new Refusal('NOT_FOUND', 'No such list');

function ownKey(userId: bigint, publicId: string): ListKey {
  const key = parseListId(publicId);
  if (key?.userId !== userId) throw noSuchList();
  return key;
}

const onList = (
  context: Context,
  publicId: string,
  change: (tx: Transaction, list: List) => Promise<Partial<List> | void>,
): Promise<List> =>
  asOwner(context, async (tx, userId) => {
    const list = await tx.prisma.userList.findUnique({ where: { userId_id: ownKey(userId, publicId) } });
    if (!list) throw noSuchList();
    return { ...list, ...(await change(tx, list)) };
  });

export async function createList(context: Context, args: { name: string }): Promise<List> {
  await requireWriter(context);
  const name = checkListName('name', args.name);
  const id = await context.platform.ids.next();
  return asOwner(context, async ({ prisma }, userId) => {
    const lists = await prisma.userList.findMany({ where: { userId } });
    const same = lists.find((list) => list.name === name);
    if (!same && lists.length >= MOST_LISTS)
      throw new Refusal('LIMIT_EXCEEDED', `An account may have at most ${MOST_LISTS} lists`);
    return same ?? prisma.userList.create({ data: { userId, id, name } });
  });
}

export const renameList = (context: Context, args: { id: string; name: string }): Promise<List> =>
  onList(context, args.id, async ({ prisma }, { userId, id }) => {
    const name = checkListName('name', args.name);
    if (await prisma.userList.findFirst({ where: { userId, name, id: { not: id } } }))
      throw new Refusal('CONFLICT', 'Another list has this name', { field: 'name' });
    return prisma.userList.update({ where: { userId_id: { userId, id } }, data: { name } });
  });

export const deleteList = (context: Context, publicId: string): Promise<void> =>
  asOwner(context, async ({ prisma }, userId) => {
    const { id } = ownKey(userId, publicId);
    await prisma.listMember.deleteMany({ where: { userId, listId: id } });
    await prisma.userList.deleteMany({ where: { userId, id } });
  });

export async function addMember(context: Context, args: { id: string; userId: string }): Promise<List> {
  const member = await findAccountByPublicId(context, args.userId);
  return onList(context, args.id, async (tx, { userId, id: listId }) => {
    if (!member) throw noSuchAccount();
    const { listMember } = tx.prisma;
    await listMember.createMany({
      data: { userId, listId, memberId: member.id, addedAt: new Date() },
      skipDuplicates: true,
    });
    if ((await listMember.count({ where: { userId, listId } })) <= MOST_MEMBERS) return;
    // An erasure cannot find the lists that its account is on. Those rows hold only an id, and go when their room is needed.
    const ids = (await listMember.findMany({ where: { userId, listId } })).map(({ memberId }) => memberId);
    const deleted = [...(await deletedAmong(context.platform, ids, tx))];
    if (ids.length - deleted.length > MOST_MEMBERS)
      throw new Refusal('LIMIT_EXCEEDED', `A list may have at most ${MOST_MEMBERS} members`);
    await listMember.deleteMany({ where: { userId, listId, memberId: { in: deleted } } });
  });
}

/** It works on an account that is hidden or gone too. */
export const removeMember = (context: Context, args: { id: string; userId: string }): Promise<List> =>
  onList(context, args.id, async ({ prisma }, { userId, id: listId }) => {
    const memberId = parseUserId(args.userId);
    if (memberId === null) throw noSuchAccount();
    await prisma.listMember.deleteMany({ where: { userId, listId, memberId } });
  });

export const eraseLists = defineErasure('lists', async ({ prisma }, userId) => {
  await prisma.listMember.deleteMany({ where: { userId } });
  await prisma.userList.deleteMany({ where: { userId } });
});
