import {
  badCursor,
  badInput,
  cursorParts,
  encodeCursor,
  MAX_SUBJECT_LENGTH,
  textFault,
  type Context,
  type PageArgs,
  type Statement,
} from '@fanline/platform';
import { walkToPage, type AccountConnection } from '../walk.ts';
import { findVisibleAccount, ifVisible } from '../visible.ts';
import { handleKey, loadAccountByKey, subjectKey, type Account } from './account.ts';
import { HANDLE } from './profile.ts';
import { requireStaff } from './viewer.ts';

const bare = (handle: string): string => handle.replace(/^@/, '');

export async function findUser(
  context: Context,
  { id, handle, subject }: { id?: string | null; handle?: string | null; subject?: string | null },
): Promise<Account | null> {
  if ([id, handle, subject].filter((value) => value != null).length !== 1) {
    throw badInput('id', 'or handle or subject must be given, and only one of them');
  }
  if (id != null) return findVisibleAccount(context, id);
  let key: string | null = handle != null && HANDLE.test(bare(handle)) ? handleKey(bare(handle)) : null;
  if (subject != null) {
    requireStaff(context);
    key = textFault(subject, MAX_SUBJECT_LENGTH) ? null : subjectKey(subject);
  }
  return key === null ? null : ifVisible(context, await loadAccountByKey(context, key));
}

const readHandles: Statement<{ id: bigint; key: string }> = {
  name: 'search-handles',
  text: `SELECT user_id AS id, key FROM user_keys WHERE key >= $1 AND key > $2 AND key < $3 ORDER BY key LIMIT $4`,
};

export function searchUsers(
  context: Context,
  args: PageArgs & { prefix: string },
): Promise<AccountConnection> {
  const prefix = bare(args.prefix);
  const from = handleKey(prefix);
  const [handle] = args.after == null ? [''] : cursorParts('handle', args.after);
  if (handle === undefined || !/^\w*$/.test(handle)) throw badCursor();
  return walkToPage(context, args, {
    start: { id: 0n, key: handleKey(handle) },
    // "~" sorts after every character of a handle.
    next: (after, limit) =>
      /^\w{0,30}$/.test(prefix)
        ? context.platform.db.query(readHandles, from, after.key, `${from}~`, limit)
        : Promise.resolve([]),
    cursorOf: (row) => encodeCursor('handle', row.key.slice(2), 0),
  });
}
