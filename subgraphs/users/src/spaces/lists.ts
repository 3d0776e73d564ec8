// A space's members, and an account's spaces.
import { badInput, batchOf, checkKinds, defineActorSource, defineRead } from '@fanline/platform';
import type { Connection, Context, PageArgs } from '@fanline/platform';
import type { Account } from '../accounts/account.ts';
import { viewerOf } from '../accounts/caller.ts';
import { orderByTime, PAGE_TYPES, pageByTime, pageOfActors, type Dated } from '../relationships/list.ts';
import { loadRelationship } from '../relationships/standing.ts';
import { isBlockedEitherWay } from '../visibility/rules.ts';
import { isModerator, type Space } from '../visibility/spaces.ts';
import { JOINED, MEMBERSHIP_STATES, NONE, ROLES } from '../visibility/states.ts';
import { findAccess, pageOfSpaces, type SpaceConnection } from './find.ts';
import { MEMBERS, membersWithRole } from './members.ts';
import { loadMembershipRow } from './membership.ts';

type StateArgs = PageArgs & { state?: (typeof MEMBERSHIP_STATES)[number] | null };
type Role = (typeof ROLES)[number];

function stateIn({ state }: StateArgs): number {
  const number = MEMBERSHIP_STATES.indexOf(state ?? 'MEMBER');
  if (number === NONE) throw badInput('state', 'cannot be NONE');
  return number;
}

const membersByState = MEMBERSHIP_STATES.map((_name, state) => defineActorSource(MEMBERS, state));

export interface MemberEdge {
  cursor: string;
  node: Account;
  spaceId: bigint;
}

export const roleOf = async (context: Context, { node, spaceId }: MemberEdge): Promise<Role> =>
  ROLES[(await loadMembershipRow(context, [node.id, spaceId]))?.role ?? 0] ?? null;

/** Null unless the caller may know who has this state. Only moderators and staff see an account with which they have a block. */
export async function listMembers(
  context: Context,
  { id: spaceId }: Space,
  args: StateArgs & { role?: Role },
): Promise<Connection<MemberEdge> | null> {
  const [state, role] = [stateIn(args), args.role && ROLES.indexOf(args.role)];
  if (role && state !== JOINED) throw badInput('role', 'goes only with the state MEMBER');
  const [viewer, access] = [await viewerOf(context), await findAccess(context, spaceId)];
  const seesAll = viewer.isStaff || (access !== null && isModerator(access));
  if (!seesAll && (access?.state !== JOINED || state !== JOINED)) return null;

  const holds = async ({ id }: Dated): Promise<boolean> =>
    seesAll || !isBlockedEitherWay(await loadRelationship(context, viewer.id, id));
  const members = membersByState[state] as (typeof membersByState)[number];
  const { edges, pageInfo } = await (role
    ? pageByTime(context, args, {
        source: async (after, limit) =>
          batchOf(await membersWithRole(context.platform.db, spaceId, role, after, limit), limit),
        holds,
      })
    : pageOfActors(context, args, members(context, String(spaceId), viewer.id), holds));
  return { edges: edges.map((edge) => ({ spaceId, ...edge })), pageInfo };
}

const readOwn = defineRead<Dated>({
  name: 'list-own-spaces',
  types: { ...PAGE_TYPES, state: 'smallint' },
  text: `SELECT space_id AS id, since AS at FROM memberships WHERE user_id = :userId AND state = :state AND state <> ${NONE}
    AND (since, space_id) < (:at, :id) ORDER BY since DESC, space_id DESC LIMIT :limit`,
  ofEach: true,
});

export function listOwnSpaces(
  context: Context,
  userId: bigint,
  args: StateArgs & { kinds?: string[] | null },
): Promise<SpaceConnection> {
  const [state, kinds] = [stateIn(args), checkKinds(args.kinds)];
  return pageOfSpaces<Dated>(context, args, {
    ...orderByTime('space', args),
    source: async ({ at, id }, limit) =>
      batchOf(await readOwn(context.platform.db, { userId, state, at, id, limit }), limit),
    holds: (_row, { kind }) => kinds?.includes(kind) ?? true,
  });
}
