import { ID_TIME_SHIFT, type Config, type Context } from '@fanline/platform';
import { isNewer } from '@fanline/posts';
import { FOLLOWING, loadData } from '@fanline/users';
import { toRankedPost } from '../ranking/rank.ts';
import { inTime, loadRanker, reportFailure } from '../ranking/ranker.ts';
import type { Candidate, Gathered } from './candidates.ts';
import { paceByAge, type Pace } from './pace.ts';
import type { Reader } from './reader.ts';
import type { Pick } from './rules.ts';
import { beyondFew, halved, HOUR_MS } from './settings.ts';

/** A followed post this many half-lives old has no claim to a place. */
const CLAIM_HALF_LIVES = 4;

interface Measured extends Omit<Candidate, 'name'>, Pace {
  similarity: number;
  ageHours: number;
  isAuthorFollowed: boolean;
  engagements: number;
  shownLess: number;
  score: number;
}

function measure(
  { name, pick, post, counts }: Candidate,
  { paces, similarities }: Gathered,
  reader: Reader,
  now: number,
): Measured {
  const ageMs = Math.max(0, now - Number(post.id >> ID_TIME_SHIFT));
  const { rising, lately } = paces.get(name) ?? paceByAge(ageMs, counts.accounts);
  return {
    pick,
    post,
    counts,
    rising,
    lately,
    similarity: similarities.get(name) ?? 0,
    ageHours: ageMs / HOUR_MS,
    isAuthorFollowed: post.relationship.state === FOLLOWING,
    engagements: reader.engagements.get(post.authorId) ?? 0,
    shownLess: reader.shownLess.get(post.authorId) ?? 0,
    score: 0,
  };
}

/** Highest first. Equal scores, such as those of posts so old that theirs are 0, are newest first. */
const byScore = (all: Measured[]): Measured[] =>
  all.toSorted((a, b) => b.score - a.score || (isNewer(a.post, b.post) ? -1 : 1));

function builtInScore(config: Config, measured: Measured): number {
  const {
    pick,
    post,
    ageHours,
    counts,
    rising,
    lately,
    similarity,
    isAuthorFollowed,
    engagements,
    shownLess,
  } = measured;
  const accounts = Math.max(counts.accounts, lately);
  const crowd = beyondFew(config, accounts);
  // Nobody whom the reader follows vouches for a stranger's post, and one account can write any number of replies.
  const isStrange =
    config.FOR_YOU_FEW_ACCOUNTS > 0 && (pick.reason === 'POPULAR' || pick.reason === 'LIKED_BY_SIMILAR');
  const engagement =
    (counts.reactions * config.FOR_YOU_REACTION_WEIGHT +
      (isStrange ? Math.min(counts.replies, accounts) : counts.replies) * config.FOR_YOU_REPLY_WEIGHT +
      counts.reposts * config.FOR_YOU_REPOST_WEIGHT) *
    (isStrange ? crowd / Math.max(1, accounts) : 1);
  // The 2 gives a post with no engagement the score 1, so that its age still counts.
  let score = Math.log2(2 + engagement) * halved(config, ageHours * HOUR_MS);
  if (crowd > 0) score += config.FOR_YOU_RISING_WEIGHT * Math.log2(1 + beyondFew(config, rising));
  // A few accounts could make themselves similar to many readers, so alone they add at most a quarter of what a new post has.
  score += Math.min(config.FOR_YOU_SIMILAR_WEIGHT, 0.25 + beyondFew(config, lately)) * Math.sqrt(similarity);
  if (engagements > 0) score *= 1 + config.FOR_YOU_ENGAGED_WEIGHT * Math.log2(1 + engagements);
  if (shownLess > 0) score *= 0.25 ** shownLess;
  // A space or a tag has brought it, if no author or reposter has.
  const isFollowed = isAuthorFollowed || (pick.reason === 'FOLLOWED' && !post.repost);
  return isFollowed ? score : score * config.FOR_YOU_UNFOLLOWED_WEIGHT;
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

/** Moves the home feed's recent posts up, so that they have their share of the places from the top to any point. */
function withFollowedShare(config: Config, ranked: Measured[]): Measured[] {
  const hasClaim = ({ pick, ageHours, shownLess }: Measured): boolean =>
    pick.reason === 'FOLLOWED' &&
    shownLess === 0 &&
    ageHours < CLAIM_HALF_LIVES * config.FOR_YOU_HALF_LIFE_HOURS;
  const [claimants, placed] = [ranked.filter(hasClaim), [] as Measured[]];
  let [taken, passed] = [0, 0];
  for (const candidate of ranked) {
    if (hasClaim(candidate)) {
      if (passed++ === taken) placed.push(claimants[taken++] as Measured);
      continue;
    }
    while (taken < claimants.length && taken + 1 <= config.FOR_YOU_FOLLOWED_SHARE * (placed.length + 1))
      placed.push(claimants[taken++] as Measured);
    placed.push(candidate);
  }
  return placed;
}

/** Null if there is no such function, or if it fails in any way. */
async function rankersScores(context: Context, readerId: bigint, all: Measured[]): Promise<number[] | null> {
  const ranker = await loadRanker(context.platform);
  if (!ranker.score || all.length === 0) return null;
  const reader = { subject: context.caller.subject, data: await loadData(context, readerId) };
  const candidates = all.map(
    ({ pick, post, counts: { accounts, ...counts }, lately, score: _score, ...signals }) => ({
      ...toRankedPost(post),
      ...signals,
      counts,
      accounts: Math.max(accounts, lately),
      data: JSON.parse(post.data ?? 'null') as unknown,
      reason: pick.reason,
    }),
  );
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

export async function rankCandidates(context: Context, reader: Reader, gathered: Gathered): Promise<Pick[]> {
  const [{ config }, now] = [context.platform, Date.now()];
  const all = gathered.candidates.map((candidate) => measure(candidate, gathered, reader, now));
  const scores = await rankersScores(context, reader.id, all);
  for (const [at, candidate] of all.entries())
    candidate.score = scores?.[at] ?? builtInScore(config, candidate);
  return (scores ? byScore(all) : withFollowedShare(config, spreadAuthors(config, byScore(all)))).map(
    ({ pick }) => pick,
  );
}
