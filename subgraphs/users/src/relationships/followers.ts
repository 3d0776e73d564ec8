import { defineIndexSubscriber, type Association } from '@fanline/platform';
import { FOLLOWING, NONE } from '../visibility/states.ts';
import { followEnded, followIndexed, followRequested, followStarted } from './events.ts';
import { nameOfOwnRows, nameOfRelationship } from './live.ts';
import { lockRelationships } from './lock.ts';

/**
 * The follow state of relationships, with its inverse index and the follower counts. A follow writes no row of its target,
 * or a popular account's new followers would wait for one another.
 */
export const FOLLOWERS: Association = {
  name: 'follower',
  tables: {
    forward: 'relationships',
    index: 'followers',
    counts: 'follower_counts',
    days: 'follower_days',
  },
  actor: [{ type: 'bigint', forward: 'user_id', index: 'follower_id' }],
  target: [{ type: 'bigint', forward: 'other_id', index: 'user_id' }],
  states: ['none', 'requested', 'following'],
  counted: FOLLOWING,
  changes: [followRequested, followStarted, followEnded],
  // Subscriptions hear of every new follow state from here, so `follow` itself need not write the journal.
  rowsOfLink: ({ actor, target }) => [nameOfOwnRows(actor), nameOfRelationship(actor, target)],
  lockActor: lockRelationships,
  onIndexed(emit, { actor, target, state, since, before }) {
    // Even if the row had this state already: an unfollow between the two follows may not have arrived yet.
    if (state !== NONE)
      emit(followIndexed, BigInt(target), { follower: actor, state, sinceMs: since?.getTime(), before });
  },
};

export const indexFollowers = defineIndexSubscriber(FOLLOWERS);
