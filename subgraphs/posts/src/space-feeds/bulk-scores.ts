// What `scores.ts` does after each reaction, an import does here for all the posts whose reactions it has changed.
import type { ImportSession } from '@fanline/platform';
import { placementsSql } from '../placements/association.ts';

const KEY = 'space_id, author_id, post_id';

async function mendScores(session: ImportSession): Promise<void> {
  await session.derive(
    'reaction_totals',
    `SELECT author_id, post_id, sum(count) AS total FROM placed_and_marked JOIN marker_counts USING (author_id, post_id)
    WHERE marker_counts.kind = ANY('{${session.config.REACTION_KINDS.join()}}'::text[]) GROUP BY 1, 2`,
  );
  await session.derive(
    'right_scores',
    `SELECT space_id, links.author_id, id AS post_id, CASE WHEN since IS NULL THEN 0 ELSE greatest(total, 0) END AS score
    FROM ${placementsSql('placed_and_marked')} AS links LEFT JOIN reaction_totals ON reaction_totals.author_id = links.author_id AND post_id = id`,
  );
  await session.run(`INSERT INTO space_scores (${KEY}, score) SELECT ${KEY}, score FROM right_scores WHERE score > 0 ORDER BY 1, 2, 3
    ON CONFLICT (${KEY}) DO UPDATE SET score = excluded.score WHERE space_scores.score <> excluded.score`);
  await session.run(`DELETE FROM space_scores stored USING (SELECT ${KEY} FROM right_scores WHERE score = 0) AS ended
    WHERE stored.space_id = ended.space_id AND stored.author_id = ended.author_id AND stored.post_id = ended.post_id`);
}

export async function scoreImportedReactions(session: ImportSession): Promise<void> {
  if ((await session.derive('marked', 'SELECT DISTINCT author_id, post_id FROM imported_marks')) === 0)
    return;
  const count = await session.derive(
    'placed_and_marked',
    `SELECT posts.author_id, id, post_id, version, space_ids, taken_out_of, deleted_at, audience, kind, moderation
    FROM marked JOIN posts ON posts.author_id = marked.author_id AND id = post_id WHERE space_ids <> '{}'`,
  );
  if (count === 0) return;
  await mendScores(session);
  // A worker may have scored a newer reaction meanwhile. From here on it waits for these rows, and then looks again itself.
  await mendScores(session);
}
