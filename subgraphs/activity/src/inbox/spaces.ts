// The types of item about spaces. An item's `detail` starts with the id of its space.
import { END_OF_TIME, MAX_ID, perRequestByKey, type Context, type Event } from '@fanline/platform';
import {
  INVITED,
  isModerator,
  JOINED,
  loadMembershipRow,
  membershipInvited,
  membershipRequested,
  membershipStarted,
  membersWithRole,
  MODERATOR,
  OWNER,
  REQUESTED,
  watchOwnRows,
} from '@fanline/users';
import type { MembershipChange } from '@fanline/users';
import { on, type Description, type Portion, type Topic, type UntypedAction } from './topic.ts';

/** The `accountId` of an item that the backend, or staff with no account, have caused. */
const NOBODY = 0n;

const spaceOf = ({ detail = '' }: Topic): bigint => BigInt(String(detail.split('_')[0]));

const actorOf = ({ accountId }: Topic): bigint | null => (accountId === NOBODY ? null : accountId);

function toMember({ userId, data, createdAt }: Event<MembershipChange>, detail: string): UntypedAction {
  const actorId = data.by ? BigInt(data.by) : null;
  return { ownerId: userId, actorId, accountId: actorId ?? NOBODY, detail, at: createdAt };
}

/** Some of a space's owners and moderators, and the position after them. */
interface Leaders {
  ids: bigint[];
  next: string | null;
}

const START = [END_OF_TIME, MAX_ID].join(':');

/** The members with at least this role, owners first. A position is a role, and the time and the id of the last member with that role. */
export async function readLeaders(
  context: Context,
  spaceId: bigint,
  least: number,
  position: string | null,
  limit: number,
): Promise<Leaders> {
  const [role, ms, id = ''] = (position ?? `${OWNER}:${START}`).split(':');
  const after = { at: new Date(Number(ms)), id: BigInt(id) };
  const members = await membersWithRole(context.platform.db, spaceId, Number(role), after, limit);
  const [ids, last] = [members.map((member) => member.id), members[limit - 1]];
  if (last) return { ids, next: [role, last.at.getTime(), last.id].join(':') };
  if (Number(role) === least) return { ids, next: null };
  const rest = await readLeaders(context, spaceId, least, `${MODERATOR}:${START}`, limit - ids.length);
  return { ids: [...ids, ...rest.ids], next: rest.next };
}

const moderatorsOnce = perRequestByKey<string, Promise<Leaders>>();

async function toModerators(
  { userId, data, createdAt, position }: Event<MembershipChange>,
  context: Context,
  limit: number,
): Promise<Portion> {
  const spaceId = BigInt(data.other);
  // A later request has an event of its own, so one who asks and withdraws in a loop leaves little work.
  const request = await loadMembershipRow(context, [userId, spaceId]);
  if (request?.state !== REQUESTED || request.since?.getTime() !== data.sinceMs)
    return { actions: [], next: null };
  const { ids, next } = await moderatorsOnce(context, `${spaceId} ${position} ${limit}`, () =>
    readLeaders(context, spaceId, MODERATOR, position, limit),
  );
  const action = { actorId: userId, accountId: userId, detail: data.other, at: createdAt };
  return { actions: ids.map((ownerId) => ({ ownerId, ...action })), next };
}

export const SPACE_DESCRIPTIONS: Record<string, Description> = {
  SPACE_INVITED: {
    from: [on(membershipInvited, (event) => [toMember(event, event.data.other)])],
    async holds(context, topic) {
      const row = await loadMembershipRow(context, [topic.ownerId, spaceOf(topic)]);
      return row?.state === INVITED && row.invitedBy === actorOf(topic);
    },
    actorOf,
    spaceOf,
  },
  SPACE_REQUESTED: {
    from: [on(membershipRequested, toModerators)],
    async holds(context, topic) {
      if (topic.access === null || !isModerator(topic.access)) return false;
      watchOwnRows(context, topic.accountId);
      return (await loadMembershipRow(context, [topic.accountId, spaceOf(topic)]))?.state === REQUESTED;
    },
    spaceOf,
  },
  // The time at which the membership began is in the item's key, so a later membership cannot bring the item back.
  SPACE_ACCEPTED: {
    from: [
      on(membershipStarted, (event) => {
        const { before, other, sinceMs } = event.data;
        return before === REQUESTED ? [toMember(event, `${other}_${sinceMs}`)] : [];
      }),
    ],
    async holds(context, topic) {
      const row = await loadMembershipRow(context, [topic.ownerId, spaceOf(topic)]);
      return row?.state === JOINED && topic.detail === `${row.spaceId}_${row.since?.getTime()}`;
    },
    actorOf,
    spaceOf,
  },
};
