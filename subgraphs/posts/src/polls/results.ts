import { countIn } from '@fanline/platform';
import type { Poll } from '../generated/resolvers.ts';
import { needOnlyIf, type HydratedPost } from '../hydration/facts.ts';
import { closingMsOf, pollOf } from '../hydration/parts.ts';
import { isBallot, optionsIn } from '../marks/ballots.ts';
import { MARK_COUNTS, OWN_MARKS } from '../marks/read.ts';

export const VOTES = [MARK_COUNTS, OWN_MARKS].map((need) => needOnlyIf(({ poll }) => poll !== null, need));

export function resultsOf(post: HydratedPost): Poll | null {
  const poll = pollOf(post.row);
  if (!poll) return null;
  const options = poll.options.map((text) => ({ text, voteCount: 0 }));
  const counts = MARK_COUNTS.of(post);
  let voterCount = 0;
  for (const kind of counts?.keys() ?? []) {
    if (!isBallot(kind)) continue;
    const voters = countIn(counts, kind);
    voterCount += voters;
    for (const at of optionsIn(kind)) if (options[at]) options[at].voteCount += voters;
  }
  const own = OWN_MARKS.of(post)?.find(({ kind }) => isBallot(kind));
  return {
    options,
    voterCount,
    myVotes: own ? optionsIn(own.kind) : [],
    isMultiple: poll.isMultiple,
    closesAt: poll.closesAt,
    isClosed: closingMsOf(post.row) <= post.now,
  };
}
