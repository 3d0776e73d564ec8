// An orphan is a reply whose parent is neither stored nor in the import, as most replies in one person's archive are.
import type { BulkSession } from '@fanline/platform';

const isMissing = (column: string): string =>
  `(${column}, ${column}_author) IN (SELECT name, author_name FROM named_posts WHERE matches = 0 AND id IS NULL)`;

/**
 * After `findNamedPosts`. Under `--keep-orphans`, an orphan answers the root of its thread, or with no root it becomes a
 * post of its own. Returns whether any row has changed.
 */
export async function detachOrphans(session: BulkSession): Promise<boolean> {
  if (!session.keepsOrphans) {
    if ((await session.count(`staged WHERE ${isMissing('reply_to')}`)) > 0)
      session.note('to keep replies to missing posts as posts of their own, pass --keep-orphans');
    return false;
  }
  await session.run(`UPDATE staged SET thread_root = NULL WHERE ${isMissing('thread_root')}`);
  const count = await session.run(
    `UPDATE staged SET reply_to = thread_root, reply_to_author = thread_root_author WHERE ${isMissing('reply_to')}`,
  );
  await session.run(
    'UPDATE numbered SET is_reply = false FROM staged WHERE staged.line = numbered.line AND is_reply AND reply_to IS NULL',
  );
  return count > 0;
}
