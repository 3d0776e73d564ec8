import { countIn, oncePer, type Counts } from '@fanline/platform';
import type { Poll } from '../generated/resolvers.ts';
import { needOnlyIf, type HydratedPost } from '../hydration/facts.ts';
import { closingMsOf, pollOf } from '../hydration/parts.ts';
import { isBallot, optionsIn } from '../marks/ballots.ts';
import { MARK_COUNTS, OWN_MARKS } from '../marks/read.ts';

export const VOTES = [MARK_COUNTS, OWN_MARKS].map((need) => needOnlyIf(({ poll }) => poll !== null, need));

/** A poll can have a thousand different ballots, so they are added up once for all the readers who share its counts. */
const tallyOf = oncePer((counts: Counts) => {
  const tally = { voters: 0, votes: [] as number[] };
  for (const kind of counts.keys()) {
    if (!isBallot(kind)) continue;
    const voters = countIn(counts, kind);
    tally.voters += voters;
    for (const at of optionsIn(kind)) tally.votes[at] = (tally.votes[at] ?? 0) + voters;
  }
  return tally;
});

export function resultsOf(post: HydratedPost): Poll | null {
  const poll = pollOf(post.row);
  if (!poll) return null;
  const { voters, votes } = tallyOf(MARK_COUNTS.of(post) as Counts);
  const own = OWN_MARKS.of(post)?.find(({ kind }) => isBallot(kind));
  return {
    options: poll.options.map((text, at) => ({ text, voteCount: votes[at] ?? 0 })),
    voterCount: voters,
    myVotes: own ? optionsIn(own.kind) : [],
    isMultiple: poll.isMultiple,
    closesAt: poll.closesAt,
    isClosed: closingMsOf(post.row) <= post.now,
  };
}
