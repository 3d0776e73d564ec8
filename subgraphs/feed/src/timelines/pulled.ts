// The authors whose posts are pulled. A row of `pull_authors` names an author's newest pulled post, and a read assumes that any
// post up to that one may not have been pushed. It only rises, so crossing the threshold either way, or changing it, loses
// nothing, and a late lane can switch to pulling.
import { defineLoader, defineRead, journalCall, keptInMemory } from '@fanline/platform';
import type { Context, Platform, Statement } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';
import { FOLLOWING } from '@fanline/users';

/** With up to this many pulled authors active, each is looked up among the reader's follows; with more, the other way round. */
const FEW_PULLED = 256;

const readLatest: Statement<PostKey> = {
  name: 'read-latest-pulled',
  text: `SELECT post_id AS id, author_id AS "authorId" FROM pull_authors ORDER BY post_id DESC LIMIT ${FEW_PULLED + 1}`,
};

const loadLatest = keptInMemory(
  'pulled',
  defineLoader<'latest', PostKey[]>({
    fetch: async (db) => [await db.lookUp(readLatest)],
    keyOf: () => 'latest',
  }),
);

const FOLLOWED = `user_id = :readerId AND state = ${FOLLOWING}`;

// The ORDER BY keeps the planner on the primary key of `pull_authors`.
const readAmongFollowed = defineRead<{ authorId: bigint }>({
  name: 'read-pulled-among-followed',
  types: { readerId: 'bigint', oldestId: 'bigint' },
  text: `SELECT other_id AS "authorId" FROM relationships WHERE ${FOLLOWED}
    AND (SELECT post_id FROM pull_authors WHERE author_id BETWEEN other_id AND other_id ORDER BY author_id LIMIT 1) >= :oldestId`,
  sharded: `SELECT author_id AS "authorId" FROM relationships JOIN pull_authors ON author_id = other_id
    WHERE ${FOLLOWED} AND post_id >= :oldestId`,
  ofEach: true,
});

/** The authors who have had a post pulled since an id. It has all of them whom the reader follows, and perhaps others. */
export async function pulledSince(context: Context, readerId: bigint, oldestId: bigint): Promise<bigint[]> {
  const active = (await loadLatest(context, 'latest'))?.filter(({ id }) => id >= oldestId) ?? [];
  const rows =
    active.length > FEW_PULLED
      ? await readAmongFollowed(context.platform.db, { readerId, oldestId })
      : active;
  return rows.map(({ authorId }) => authorId);
}

const raiseRow: Statement<never> = {
  name: 'raise-pull-row',
  text: `INSERT INTO pull_authors (author_id, post_id) VALUES ($1, $2)
    ON CONFLICT (author_id) DO UPDATE SET post_id = excluded.post_id WHERE excluded.post_id > pull_authors.post_id`,
};

export const notePulled = ({ db }: Platform, { authorId, id }: PostKey): Promise<unknown> =>
  db.commitAfter([journalCall([loadLatest.nameOf('latest')])], [raiseRow, authorId, id]);
