import { badCursor, batchOf, cursorParts, encodeCursor, textFault } from '@fanline/platform';
import type { Context, PageArgs, Statement } from '@fanline/platform';
import { handleKey, mayStartHandle, withoutAt } from '../accounts/handle.ts';
import { pageOfAccounts, type AccountConnection } from '../accounts/list.ts';
import { endOfPrefix } from './terms.ts';

const readHandles: Statement<{ id: bigint; key: string }> = {
  name: 'search-handles',
  text: `SELECT user_id AS id, key FROM user_keys WHERE key >= $1 AND key > $2 AND key < $3 ORDER BY key LIMIT $4`,
};

export function searchUsers(
  context: Context,
  args: PageArgs & { prefix: string },
): Promise<AccountConnection> {
  const prefix = withoutAt(args.prefix);
  const canMatch = mayStartHandle(prefix);
  const from = handleKey(canMatch ? prefix : '');
  const [handle] = args.after == null ? [''] : cursorParts('handle', args.after);
  if (handle === undefined || textFault(handle, Infinity)) throw badCursor();
  return pageOfAccounts(context, args, {
    start: { id: 0n, key: `h:${handle}` },
    source: async (after, limit) =>
      batchOf(
        canMatch
          ? await context.platform.db.query(readHandles, from, after.key, endOfPrefix(from), limit)
          : [],
        limit,
      ),
    cursorOf: (row) => encodeCursor('handle', row.key.slice(2), 0),
    isSearch: true,
  });
}
