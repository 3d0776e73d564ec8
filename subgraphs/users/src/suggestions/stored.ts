// An account's latest walk is stored, and serves its reads for as long as it holds.
import { DAY_MS, type Queries, type Statement } from '@fanline/platform';
import { FOLLOWING } from '../visibility/states.ts';
import { hiddenAmong } from './links.ts';
import type { Candidate, Walk } from './walk.ts';

const store: Statement<never> = {
  name: 'store-suggestions',
  text: `INSERT INTO suggestions (user_id, candidate_ids, mutual_counts, scores, guide_ids, following, last_followed_at, computed_at, scored_at)
    SELECT id, $2::bigint[], $3::int[], $4::int[], $5::bigint[], $6::int, $7::timestamptz, $8::timestamptz, $8::timestamptz
    FROM users WHERE id = $1 AND NOT deleted
    ON CONFLICT (user_id) DO UPDATE SET candidate_ids = excluded.candidate_ids, mutual_counts = excluded.mutual_counts,
      scores = excluded.scores, guide_ids = excluded.guide_ids, following = excluded.following,
      last_followed_at = excluded.last_followed_at, computed_at = excluded.computed_at, scored_at = excluded.scored_at`,
};

export function storeWalk(db: Queries, userId: bigint, walk: Walk): Promise<unknown> {
  // The previous release pages through them in this order.
  const rows = walk.candidates.toSorted((a, b) => b.mutualCount - a.mutualCount || Number(a.id - b.id));
  const columns = (['id', 'mutualCount', 'score'] as const).map((key) => rows.map((row) => row[key]));
  return db.query(store, userId, ...columns, walk.guideIds, walk.following, walk.lastFollowedAt, new Date());
}

/** An account's state now, with its stored walk if it has one. */
export type Stored = { following: number; activeAt: Date | null; lastFollowedAt: Date | null } & (
  | { scoredAt: null }
  | {
      scoredAt: Date;
      followingThen: number;
      lastFollowedThen: Date | null;
      ids: bigint[];
      counts: number[];
      scores: number[];
      guideIds: bigint[];
    }
);

export const readStored: Statement<Stored> = {
  name: 'read-suggestions',
  text: `SELECT coalesce(c.following, 0) AS following, active_at AS "activeAt",
      (SELECT since FROM followers WHERE user_id = $1 AND state = ${FOLLOWING} ORDER BY since DESC LIMIT 1) AS "lastFollowedAt",
      scored_at AS "scoredAt", s.following AS "followingThen", last_followed_at AS "lastFollowedThen",
      candidate_ids AS ids, mutual_counts AS counts, scores, guide_ids AS "guideIds"
    FROM users LEFT JOIN following_counts c ON c.user_id = users.id
      LEFT JOIN suggestions s ON s.user_id = users.id AND scored_at = computed_at
    WHERE users.id = $1`,
};

/** The stored candidates, or null if a new walk is needed. Later pages keep the order of the first wherever they may. */
export async function candidatesIn(
  db: Queries,
  stored: Stored,
  isFirstPage: boolean,
): Promise<Candidate[] | null> {
  if (stored.scoredAt === null) return null;
  const { following, followingThen, guideIds, counts, scores } = stored;
  const isOutdated =
    // A newcomer's first follows change everything, and cannot wait for the batch.
    Math.abs(following - followingThen) > followingThen / 10 ||
    stored.lastFollowedAt?.getTime() !== stored.lastFollowedThen?.getTime() ||
    Date.now() - stored.scoredAt.getTime() > DAY_MS;
  if ((isFirstPage && isOutdated) || (await hiddenAmong(db, guideIds)).size > 0) return null;
  return stored.ids.map((id, at) => ({ id, score: scores[at] ?? 0, mutualCount: counts[at] ?? 0 }));
}
