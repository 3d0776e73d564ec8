import { defineRead, partsOf, type Database } from '@fanline/platform';
import type { PostKey } from '../hydration/key.ts';
import { MARKED } from '../marks/association.ts';
import { BALLOT } from '../marks/ballots.ts';

// A ballot's kind goes on with a digit, so a letter in that place bounds the range.
const readBallots = defineRead<{ kind: string; userId: bigint; state: number }>({
  name: 'list-voters',
  types: { authorId: 'bigint', id: 'bigint', kind: 'text', userId: 'bigint', limit: 'bigint' },
  text: `SELECT kind, user_id AS "userId", state FROM markers WHERE author_id = :authorId AND post_id = :id
    AND (kind, user_id) > (:kind, :userId) AND kind < '${BALLOT}z' ORDER BY kind, user_id LIMIT :limit`,
  ofEach: true,
});

/** The next of a poll's voters, from the index, and where to go on. */
export async function readVoters(
  db: Database,
  { authorId, id }: PostKey,
  after: string | null,
  limit: number,
): Promise<{ ids: bigint[]; next: string | null }> {
  const [options, userId = ''] = partsOf(after ?? ':0');
  const rows = await readBallots(db, { authorId, id, kind: BALLOT + options, userId: BigInt(userId), limit });
  const last = rows[limit - 1];
  return {
    ids: rows.filter(({ state }) => state === MARKED).map((row) => row.userId),
    next: last ? `${last.kind.slice(BALLOT.length)}:${last.userId}` : null,
  };
}
