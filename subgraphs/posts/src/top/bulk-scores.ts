// What `scores.ts` does after each reaction, an import does here for all the posts whose reactions it has changed.
import { columnsIn, escapeLiteral, type ImportSession } from '@fanline/platform';
import { kindsOf } from '../marks/settings.ts';
import { RANKINGS, type Ranking } from './rankings.ts';
import { keyColumnsOf } from './scores.ts';

/** `scoreIn`, in SQL. */
function addUpReactions(session: ImportSession): Promise<number> {
  const { loud, quiet } = kindsOf(session.config);
  const isOf = (kinds: string[]): string =>
    `(marker_counts.kind = ANY(ARRAY[${kinds.map(escapeLiteral).join()}]::text[]))::int`;
  return session.derive(
    'reaction_totals',
    `SELECT author_id, id, sum(count * (${isOf(loud)} - ${isOf(quiet)})) AS total
    FROM listed_and_marked JOIN marker_counts USING (author_id, post_id) GROUP BY 1, 2`,
  );
}

async function storeScores(ranking: Ranking, session: ImportSession): Promise<void> {
  const [{ table }, key, columns] = [ranking, keyColumnsOf(ranking), columnsIn(ranking.association, 'index')];
  await session.derive(
    'right_scores',
    `SELECT ${columns.map(({ forward, index }) => `${forward} AS ${index}`).join()}, CASE WHEN since IS NULL THEN 0 ELSE coalesce(total, 0) END AS score
    FROM ${ranking.linksSql('listed_and_marked')} AS links LEFT JOIN reaction_totals USING (author_id, id)`,
  );
  await session.run(`INSERT INTO ${table} (${key}, score) SELECT ${key}, score FROM right_scores WHERE score <> 0 ORDER BY ${key}
    ON CONFLICT (${key}) DO UPDATE SET score = excluded.score WHERE ${table}.score <> excluded.score`);
  await session.run(`DELETE FROM ${table} stored USING (SELECT ${key} FROM right_scores WHERE score = 0) AS ended
    WHERE ${columns.map(({ index }) => `stored.${index} = ended.${index}`).join(' AND ')}`);
}

async function mendScores(session: ImportSession): Promise<void> {
  await addUpReactions(session);
  for (const ranking of RANKINGS) await storeScores(ranking, session);
}

export async function scoreImportedReactions(session: ImportSession): Promise<void> {
  if ((await session.derive('marked', 'SELECT DISTINCT author_id, post_id FROM imported_marks')) === 0)
    return;
  const count = await session.derive(
    'listed_and_marked',
    `SELECT posts.author_id, id, post_id, version, space_ids, taken_out_of, deleted_at, audience, kind, moderation, is_expired,
      reply_to_author_id, reply_to_id, root_author_id, root_id
    FROM marked JOIN posts ON posts.author_id = marked.author_id AND id = post_id WHERE space_ids <> '{}' OR reply_to_id IS NOT NULL`,
  );
  if (count === 0) return;
  await mendScores(session);
  // A worker may have scored a newer reaction meanwhile. From here on it waits for these rows, and then looks again itself.
  await mendScores(session);
}
