import { ID_TIME_SHIFT, type Config, type Context } from '@fanline/platform';
import { isNewer } from '@fanline/posts';
import { FOLLOWING, loadData } from '@fanline/users';
import { toRankedPost } from '../ranking/rank.ts';
import { inTime, loadRanker, reportFailure } from '../ranking/ranker.ts';
import type { Candidate } from './candidates.ts';
import type { Pick } from './rules.ts';

const HOUR_MS = 3_600_000;

interface Measured extends Candidate {
  ageHours: number;
  isAuthorFollowed: boolean;
  score: number;
}

const measure = ({ pick, post, counts }: Candidate, now: number): Measured => ({
  pick,
  post,
  counts,
  ageHours: Math.max(0, now - Number(post.id >> ID_TIME_SHIFT)) / HOUR_MS,
  isAuthorFollowed: post.relationship.state === FOLLOWING,
  score: 0,
});

/** Highest first. Equal scores, such as those of posts so old that theirs are 0, are newest first. */
const byScore = (all: Measured[]): Measured[] =>
  all.toSorted((a, b) => b.score - a.score || (isNewer(a.post, b.post) ? -1 : 1));

function builtInScore(config: Config, { pick, post, ageHours, counts, isAuthorFollowed }: Measured): number {
  const engagement =
    counts.reactions * config.FOR_YOU_REACTION_WEIGHT +
    counts.replies * config.FOR_YOU_REPLY_WEIGHT +
    counts.reposts * config.FOR_YOU_REPOST_WEIGHT;
  // The 2 gives a post with no engagement the score 1, so that its age still counts.
  const fresh = Math.log2(2 + Math.max(0, engagement)) * 0.5 ** (ageHours / config.FOR_YOU_HALF_LIFE_HOURS);
  // A space or a tag has brought it, if no author or reposter has.
  const isFollowed = isAuthorFollowed || (pick.reason === 'FOLLOWED' && !post.repost);
  return isFollowed ? fresh : fresh * config.FOR_YOU_UNFOLLOWED_WEIGHT;
}

/** Lowers each score once for each higher-ranked post by the same author. */
function spreadAuthors(config: Config, ranked: Measured[]): Measured[] {
  const weights = new Map<bigint, number>();
  for (const candidate of ranked) {
    const weight = weights.get(candidate.post.authorId) ?? 1;
    candidate.score *= weight;
    weights.set(candidate.post.authorId, weight * config.FOR_YOU_SAME_AUTHOR_WEIGHT);
  }
  return byScore(ranked);
}

/** Null if there is no such function, or if it fails in any way. */
async function rankersScores(context: Context, readerId: bigint, all: Measured[]): Promise<number[] | null> {
  const ranker = await loadRanker(context.platform);
  if (!ranker.score || all.length === 0) return null;
  const reader = { subject: context.caller.subject, data: await loadData(context, readerId) };
  const candidates = all.map(({ pick, post, counts, ageHours, isAuthorFollowed }) => ({
    ...toRankedPost(post),
    counts: { ...counts },
    ageHours,
    isAuthorFollowed,
    data: JSON.parse(post.data ?? 'null') as unknown,
    reason: pick.reason,
  }));
  try {
    const scores = Array.from((await inTime(() => ranker.score?.(candidates, reader))) as ArrayLike<number>);
    if (scores.length !== all.length || !scores.every(Number.isFinite))
      throw new Error('score must return one finite number for each candidate');
    return scores;
  } catch (err) {
    reportFailure(context, err, 'ranked For you by the built-in score');
    return null;
  }
}

export async function rankCandidates(
  context: Context,
  readerId: bigint,
  candidates: Candidate[],
): Promise<Pick[]> {
  const [{ config }, now] = [context.platform, Date.now()];
  const all = candidates.map((candidate) => measure(candidate, now));
  const scores = await rankersScores(context, readerId, all);
  for (const [at, candidate] of all.entries())
    candidate.score = scores?.[at] ?? builtInScore(config, candidate);
  return (scores ? byScore(all) : spreadAuthors(config, byScore(all))).map(({ pick }) => pick);
}
