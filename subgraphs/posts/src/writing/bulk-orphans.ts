// An orphan is a reply whose parent is neither stored nor in the import, as most replies in one person's archive are.
import type { BulkSession } from '@fanline/platform';
import { ONLY_ME, PUBLIC } from '../policy/audience.ts';

/**
 * Call it first. It fills the table `given_ids` with the ids of all the file's rows, and takes the bad rows out of `staged`.
 * A bad row may be of a post that is not public, so a reply to it is no orphan.
 */
export async function noteGivenIds(session: BulkSession): Promise<void> {
  await session.derive(
    'given_ids',
    `SELECT client_id COLLATE "C" AS name FROM staged WHERE ${session.keepsOrphans} AND (client_id IS NOT NULL OR author IS NULL)`,
  );
  await session.run('DELETE FROM staged WHERE author IS NULL');
}

// After a bad row whose id could not be read, no post is known to be missing.
const isMissing = (column: string): string =>
  `(${column}, ${column}_author) IN (SELECT name, author_name FROM named_posts WHERE matches = 0 AND id IS NULL
    AND name IN (SELECT name FROM named_posts EXCEPT SELECT name FROM given_ids) AND NOT EXISTS (SELECT FROM given_ids WHERE name IS NULL))`;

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
  // A thread's followers are not those of the reply's author, so only a reply of a public thread is shown to others.
  const count =
    await session.run(`UPDATE staged SET reply_to = thread_root, reply_to_author = thread_root_author,
      audience = CASE WHEN thread_root IS NULL AND thread_audience > ${PUBLIC} THEN ${ONLY_ME} ELSE audience END,
      thread_audience = CASE WHEN thread_root IS NOT NULL THEN thread_audience END
    WHERE ${isMissing('reply_to')}`);
  await session.run(
    'UPDATE numbered SET is_reply = false FROM staged WHERE staged.line = numbered.line AND is_reply AND reply_to IS NULL',
  );
  return count > 0;
}
