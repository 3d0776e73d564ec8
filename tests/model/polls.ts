// The rules of polls and votes. See model.ts.
import { refusalOfMark } from './doing.ts';
import { sees } from './seeing.ts';

export const votesOn = (model, post) => model.votes.filter((it) => it.post === post);

export const optionsOf = (model, me, post) => votesOn(model, post).find(({ by }) => by === me)?.options ?? [];

/** It gives every refusal that applies. */
export function vote(model, me, post, given) {
  if (me.suspended) return ['FORBIDDEN'];
  if (!sees(me, post)) return ['NOT_FOUND'];
  const { poll, isClosed } = post;
  const options = [...new Set(given)].toSorted((a, b) => a - b);
  const isValid =
    poll && options.every((at) => at in poll.options) && (poll.isMultiple || options.length <= 1);
  const isChange = options.join() !== optionsOf(model, me, post).join();
  const isForbidden = (isClosed && isChange) || (options.length > 0 && refusalOfMark(me, post, 'like'));
  const refusals = [isValid ? [] : 'BAD_USER_INPUT', isForbidden ? 'FORBIDDEN' : []].flat();
  if (refusals.length > 0) return refusals;
  model.votes = model.votes.filter((it) => it.by !== me || it.post !== post);
  if (options.length > 0) model.votes.push({ by: me, post, options });
}

/** The fields of a poll that need no worker. */
export const pollAtOnce = (model, me, post) => ({
  isMultiple: post.poll.isMultiple,
  isClosed: Boolean(post.isClosed),
  myVotes: optionsOf(model, me, post),
});

export function countsOfPoll(model, post) {
  const votes = votesOn(model, post);
  return {
    voterCount: votes.length,
    options: post.poll.options.map((text, at) => ({
      text,
      voteCount: votes.filter(({ options }) => options.includes(at)).length,
    })),
  };
}
