import { badInput, checkCount, Refusal, type Context } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { parsePostId } from '../hydration/key.ts';
import { pollOf, type Poll } from '../hydration/parts.ts';
import { ballotOf, isBallot } from '../marks/ballots.ts';
import { voteAdded, voteRemoved } from '../marks/events.ts';
import { choosing, writeMarks } from '../marks/write.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { requirePostTo } from '../posts/act.ts';
import { reactionsPerMinute } from '../reactions/react.ts';
import { MOST_OPTIONS } from '../writing/poll.ts';

/** Null for no options. */
function checkBallot({ options, isMultiple }: Poll, given: number[]): string | null {
  const chosen = [...new Set(given)].toSorted((a, b) => a - b);
  if (chosen.some((at) => options[at] === undefined))
    throw badInput('options', `must be positions from 0 to ${options.length - 1}`);
  if (chosen.length > 1 && !isMultiple) throw badInput('options', 'may hold only one option in this poll');
  return chosen.length > 0 ? ballotOf(chosen) : null;
}

export async function vote(
  context: Context,
  { postId, options }: { postId: string; options: number[] },
): Promise<VisiblePost> {
  const { id: userId } = await requireWriter(context);
  checkCount('options', options, MOST_OPTIONS);
  const post = await requirePostTo(context, options.length > 0 ? 'react' : 'see', parsePostId(postId));
  const poll = pollOf(post.row);
  if (!poll) throw badInput('postId', 'names a post that has no poll');
  const isInTime = await writeMarks(context.platform, {
    userId,
    post,
    plan: choosing(checkBallot(poll, options), isBallot, [voteAdded, voteRemoved]),
    beforeAdding: () => reactionsPerMinute(context, String(userId)),
    until: poll.closesAt === null ? null : new Date(poll.closesAt),
  });
  if (!isInTime) throw new Refusal('FORBIDDEN', 'The poll has closed');
  return post;
}
