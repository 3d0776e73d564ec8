import { batchOf, perRequestByKey, together, type Context, type PageArgs } from '@fanline/platform';
import { pageByTime, type AccountConnection, type Dated } from '@fanline/users';
import type { ListKey } from './list.ts';

const OF_LIST = 'list_members WHERE user_id = $1 AND list_id = $2';

const readIds = together<{ ids: string | null }>(
  { name: 'read-member-ids', text: `SELECT string_agg(member_id::text, ',') AS ids FROM ${OF_LIST}` },
  ['bigint', 'bigint'],
);

const idsOnce = perRequestByKey<bigint, Promise<bigint[]>>();

export const memberIdsOf = (context: Context, { userId, id }: ListKey): Promise<bigint[]> =>
  idsOnce(
    context,
    id,
    async () => (await readIds(context.platform.db, userId, id))[0]?.ids?.split(',').map(BigInt) ?? [],
  );

// A list is short enough to be sorted at each read.
const readPage = together<Dated>(
  {
    name: 'list-members',
    text: `SELECT member_id AS id, added_at AS at FROM ${OF_LIST} AND (added_at, member_id) < ($3, $4)
      ORDER BY added_at DESC, member_id DESC LIMIT $5`,
  },
  ['bigint', 'bigint', 'timestamptz', 'bigint', 'bigint'],
);

export const listMembers = (
  context: Context,
  { userId, id }: ListKey,
  args: PageArgs,
): Promise<AccountConnection> =>
  pageByTime(context, args, {
    source: async (after, limit) =>
      batchOf(await readPage(context.platform.db, userId, id, after.at, after.id, limit), limit),
  });
