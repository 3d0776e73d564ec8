import { badCursor, batchOf, cursorParts, encodeCursor } from '@fanline/platform';
import type { Context, PageArgs, Statement } from '@fanline/platform';
import { handleKey } from '../accounts/account.ts';
import { pageOfAccounts, type AccountConnection } from '../accounts/list.ts';
import { HANDLE, withoutAt } from '../accounts/profile.ts';

const readHandles: Statement<{ id: bigint; key: string }> = {
  name: 'search-handles',
  text: `SELECT user_id AS id, key FROM user_keys WHERE key >= $1 AND key > $2 AND key < $3 ORDER BY key LIMIT $4`,
};

export function searchUsers(
  context: Context,
  args: PageArgs & { prefix: string },
): Promise<AccountConnection> {
  const prefix = withoutAt(args.prefix);
  const canMatch = prefix === '' || HANDLE.test(prefix);
  // "~" sorts after every character of a handle.
  const [from, to] = [handleKey(prefix), `${handleKey(prefix)}~`];
  const [handle] = args.after == null ? [''] : cursorParts('handle', args.after);
  if (handle === undefined || !/^\w*$/.test(handle)) throw badCursor();
  return pageOfAccounts(context, args, {
    start: { id: 0n, key: handleKey(handle) },
    source: async (after, limit) =>
      batchOf(
        canMatch ? await context.platform.db.query(readHandles, from, after.key, to, limit) : [],
        limit,
      ),
    cursorOf: (row) => encodeCursor('handle', row.key.slice(2), 0),
  });
}
