import { defineActorSource, type ActorPosition } from '@fanline/platform';
import { FOLLOWERS } from '../relationships/followers.ts';
import { defineOwnSource, pageByTime, type Dated, type ListOfAccount } from '../relationships/list.ts';
import { FOLLOWING, REQUESTED } from '../visibility/states.ts';

const followedBy = defineOwnSource('list-following', 'since', `state = ${FOLLOWING}`);

export const listFollowing: ListOfAccount = (context, userId, args) =>
  pageByTime(context, args, { source: followedBy(context, userId) });

const toDated = ({ actor, since }: ActorPosition): Dated => ({ id: BigInt(actor), at: since });

function defineIndexedList(state: number): ListOfAccount {
  const actorsOf = defineActorSource(FOLLOWERS, state);
  return (context, userId, args) =>
    pageByTime(context, args, {
      async source({ id, at }, limit) {
        const batch = await actorsOf(context, String(userId))({ actor: String(id), since: at }, limit);
        return (
          batch && { candidates: batch.candidates.map(toDated), next: batch.next && toDated(batch.next) }
        );
      },
    });
}

export const listFollowers = defineIndexedList(FOLLOWING);
export const listRequests = defineIndexedList(REQUESTED);
