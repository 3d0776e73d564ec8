import { defineActorSource } from '@fanline/platform';
import { FOLLOWERS } from '../relationships/followers.ts';
import { defineOwnList, pageOfActors, type ListOfAccount } from '../relationships/list.ts';
import { FOLLOWING, REQUESTED } from '../visibility/states.ts';

export const listFollowing = defineOwnList('list-following', 'since', `state = ${FOLLOWING}`);

function defineIndexedList(state: number): ListOfAccount {
  const actorsOf = defineActorSource(FOLLOWERS, state, { isCachedWhenHot: state === FOLLOWING });
  return (context, userId, args) => pageOfActors(context, args, actorsOf(context, String(userId)));
}

export const listFollowers = defineIndexedList(FOLLOWING);
export const listRequests = defineIndexedList(REQUESTED);
