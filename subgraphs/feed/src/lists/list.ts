import { byKeys, defineRowLoader, parseId, type Context } from '@fanline/platform';

export const MOST_LISTS = 50;
export const MOST_MEMBERS = 500;

export interface ListKey {
  userId: bigint;
  id: bigint;
}

export interface List extends ListKey {
  name: string;
}

export const publicListId = ({ id, userId }: ListKey): string => `l${id}_${userId}`;

export function parseListId(publicId: string): ListKey | null {
  const [id, userId] = /^l(\d+)_(\d+)$/.exec(publicId)?.slice(1).map(parseId) ?? [];
  return id == null || userId == null ? null : { id, userId };
}

const loadList = defineRowLoader(
  byKeys<List>('read-lists', 'user_id AS "userId", id, name', 'user_lists', {
    user_id: 'bigint',
    id: 'bigint',
  }),
  ({ userId, id }): [bigint, bigint] => [userId, id],
);

/** Staff cannot read another's list either. */
export async function findOwnList(
  context: Context,
  userId: bigint,
  { id }: { id: string },
): Promise<List | null> {
  const key = parseListId(id);
  return key?.userId === userId ? loadList(context, [userId, key.id]) : null;
}

export const listsOf = ({ platform }: Context, userId: bigint): Promise<List[]> =>
  platform.db.prisma.userList.findMany({ where: { userId }, orderBy: { id: 'asc' } });
