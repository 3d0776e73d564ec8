// Imported posts are in no timeline, and feeds must be exact as soon as the import has committed. Imported follows need
// nothing here, since they change their followers' own stamps.
import type { ImportSession } from '@fanline/platform';
import { raiseEpochSql } from './stamp.ts';

/** The new posts of up to this many authors are pulled, which keeps every timeline. See the performance page. */
const MOST_AUTHORS_PULLED = 1000;

export async function deliverImportedPosts(session: ImportSession): Promise<void> {
  const authors = await session.derive(
    'newest',
    'SELECT author_id, max(id) AS id FROM imported_entries GROUP BY 1',
  );
  if (authors > MOST_AUTHORS_PULLED) await session.run(raiseEpochSql());
  else if (authors > 0)
    await session.run(`INSERT INTO pull_authors (author_id, post_id) SELECT * FROM newest ORDER BY 1
      ON CONFLICT (author_id) DO UPDATE SET post_id = excluded.post_id WHERE excluded.post_id > pull_authors.post_id`);
}
