// A post's attachments, poll and expiry, and the steps that are about those or about reactions. See steps.ts.
import { closePollNow, expireNow, FAR_OFF } from '../support/times.ts';
import { mark } from './doing.ts';
import { REACTION_KINDS } from './model.ts';
import { vote } from './polls.ts';

/** Inputs that give a post its attachments. They share media ids, and one has the word that accounts mute. */
const ATTACHING = [
  { attachments: [{ mediaId: 'a', type: 'image/webp', width: 4, height: 3, alt: 'A pot of Tea!' }] },
  { attachments: [{ mediaId: 'b', alt: 'The team' }, { mediaId: 'a' }] },
  { attachments: [{ mediaId: 'a', width: 1 }] },
  { mediaIds: ['a', 'b'] },
  { mediaIds: ['b'] },
];
const DETACHING = [{ attachments: [] }, { mediaIds: [] }];

/** What a new post has besides its text, as input. Every sort of post gets these, so that they meet all other rules. */
export const extrasOf = (number) => ({
  ...ATTACHING[number % 19],
  ...(number % 17 < 5 && { expiresAt: FAR_OFF }),
  ...(number % 13 < 4 && {
    poll: {
      options: ['Milk', number % 11 < 3 ? 'Tea!' : 'Water', 'Juice'],
      isMultiple: number % 2 === 0,
      closesAt: number % 13 === 0 ? undefined : FAR_OFF,
    },
  }),
});

const BALLOTS = [[0], [1], [2], [0], [1], [2, 0], [0, 1, 2], [1, 1], [], [], [3]];

/** While a follow is on its way, nobody can say what its owner may see. */
const someoneFor = (turn, post) => turn.account((it) => !it.mayLag && (post.space?.has(it) ?? true));

/** Until the world has drained, a worker may or may not have taken the post out of its author's count. */
const expiring = ({ world }, post) => ({
  rule: () => void Object.assign(post, { isExpired: true, mayBeCounted: true }),
  request: () => expireNow(world.app, post),
});

const closing = ({ world }, post) => ({
  rule: () => void Object.assign(post, { isClosed: true }),
  request: () => closePollNow(world.app, post),
});

const pickDue = (turn, isDue) => turn.pick(turn.world.recentPosts().filter((it) => !it.deleted && isDue(it)));

const mayClose = (post) => post.poll?.closesAt && !post.isClosed && !post.deleted;

export const CONTENT_STEPS = {
  attach(turn) {
    const post = turn.post((it) => it.attachments?.length > 0 && !it.deleted);
    const attaching = turn.pick([...ATTACHING, ...DETACHING]);
    return post ? [{ kind: 'attach', me: post.author, post, attaching }] : [];
  },

  /** A few votes in one poll, often by one account. The poll may close between them, while their counts are on their way. */
  *vote(turn) {
    const post = turn.post((it) => it.poll && !it.deleted);
    if (!post) return;
    let me;
    for (const isLast of [false, false, true]) {
      turn.rollAgain();
      if (isLast && mayClose(post) && turn.pick([true, false, false])) yield closing(turn, post);
      const voter = (me = turn.pick([me, undefined]) ?? someoneFor(turn, post));
      const options = turn.pick(BALLOTS);
      if (!voter.mayLag)
        yield {
          rule: () => vote(turn.world.model, voter, post, options),
          request: () => voter.client.vote(post, options),
        };
    }
  },

  /** One account reacts twice, so that exclusive kinds meet. Replies are preferred, because few other actions rank them. */
  *reactTwice(turn) {
    const post = turn.post((it) => !it.deleted && (it.parent || it.spaces.length > 0));
    const me = post && someoneFor(turn, post);
    if (!post || me.mayLag) return;
    for (const kind of [turn.pick(['up', 'down']), turn.pick(REACTION_KINDS)])
      yield {
        rule: () => mark(turn.world.model, 'react', me, post, kind),
        request: () => me.client.mark('react', post, { kind }),
      };
  },

  closePoll(turn) {
    const hasVotes = (it) => turn.world.model.votes.some((vote) => vote.post === it);
    const post = pickDue(turn, (it) => mayClose(it) && hasVotes(it)) ?? pickDue(turn, mayClose);
    return post ? [closing(turn, post)] : [];
  },

  /** Someone reads at once, before a worker has come to the post. */
  *expire(turn) {
    const post = pickDue(turn, (it) => it.expiresAt && !it.isExpired);
    if (!post) return;
    yield expiring(turn, post);
    yield { kind: turn.pick(['read', 'peek']), other: post.author, post };
  },
};
