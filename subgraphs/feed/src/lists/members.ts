import { batchOf, defineRead, perRequestByKey, type Context, type PageArgs } from '@fanline/platform';
import { PAGE_TYPES, pageByTime, type AccountConnection, type Dated } from '@fanline/users';
import type { ListKey } from './list.ts';

const OF_LIST = 'list_members WHERE user_id = :userId AND list_id = :listId';
const types = { ...PAGE_TYPES, listId: 'bigint' };

const readIds = defineRead<{ ids: string | null }>({
  name: 'read-member-ids',
  types,
  text: `SELECT string_agg(member_id::text, ',') AS ids FROM ${OF_LIST}`,
});

const idsOnce = perRequestByKey<bigint, Promise<bigint[]>>();

export const memberIdsOf = (context: Context, { userId, id }: ListKey): Promise<bigint[]> =>
  idsOnce(
    context,
    id,
    async () =>
      (await readIds(context.platform.db, { userId, listId: id }))[0]?.ids?.split(',').map(BigInt) ?? [],
  );

// A list is short enough to be sorted at each read.
const readPage = defineRead<Dated>({
  name: 'list-members',
  types,
  text: `SELECT member_id AS id, added_at AS at FROM ${OF_LIST} AND (added_at, member_id) < (:at, :id)
    ORDER BY added_at DESC, member_id DESC LIMIT :limit`,
});

export const listMembers = (
  context: Context,
  { userId, id: listId }: ListKey,
  args: PageArgs,
): Promise<AccountConnection> =>
  pageByTime(context, args, {
    source: async ({ at, id }, limit) =>
      batchOf(await readPage(context.platform.db, { userId, listId, at, id, limit }), limit),
  });
