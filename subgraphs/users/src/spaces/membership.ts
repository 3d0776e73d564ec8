// Reads an account's own rows about spaces. They come from Postgres in every request.
import { byKeys, defineOwnRead, defineRowLoader, loadLacking, perRequestByKey } from '@fanline/platform';
import type { Context, Database, MembershipRow, Sql } from '@fanline/platform';
import type { Access, Membership } from '../visibility/spaces.ts';
import { JOINED, NO_ROLE, NONE } from '../visibility/states.ts';
import { loadSpace } from './space.ts';

/** How many spaces an account may be in or have asked to join. */
export const MOST_SPACES = 1000;

export const NO_MEMBERSHIP: Membership = { state: NONE, role: NO_ROLE, inHomeFeed: false };

/** The whole row, for a write. One that was never written has the version 0. */
export const findMembership = async (
  { prisma }: Sql,
  userId: bigint,
  spaceId: bigint,
): Promise<MembershipRow> =>
  (await prisma.membership.findUnique({ where: { userId_spaceId: { userId, spaceId } } })) ?? {
    userId,
    spaceId,
    ...NO_MEMBERSHIP,
    since: null,
    invitedBy: null,
    version: 0,
    clientId: null,
    firstDigest: null,
  };

/** Any account's row, whoever is asking. */
export const loadMembershipRow = defineRowLoader(
  byKeys<Pick<MembershipRow, 'userId' | 'spaceId' | 'state' | 'role' | 'since' | 'invitedBy'>>(
    'read-membership-rows',
    'user_id AS "userId", space_id AS "spaceId", state, role, since, invited_by AS "invitedBy"',
    'memberships',
    { user_id: 'bigint', space_id: 'bigint' },
  ),
  ({ userId, spaceId }): [bigint, bigint] => [userId, spaceId],
);

const readAmong = defineOwnRead<[spaceId: string, state: number, role: number, inHomeFeed: boolean][]>({
  name: 'read-memberships',
  types: { userId: 'bigint', spaceIds: 'bigint[]' },
  text: `SELECT json_agg(json_build_array(space_id::text, state, role, in_home_feed))
    FROM memberships WHERE user_id = :userId AND space_id = ANY(:spaceIds)`,
});

const knownOnce = perRequestByKey<bigint, Map<bigint, Membership>>();

export async function loadMemberships(
  context: Context,
  userId: bigint | null,
  spaceIds: bigint[],
): Promise<Membership[]> {
  if (userId === null) return spaceIds.map(() => NO_MEMBERSHIP);
  const known = knownOnce(context, userId, () => new Map());
  return loadLacking(
    spaceIds,
    (id) => known.get(id),
    async (lacking) => {
      const rows = await readAmong(context.platform.db, { userId, spaceIds: lacking });
      for (const [id, state, role, inHomeFeed] of rows ?? [])
        known.set(BigInt(id), { state, role, inHomeFeed });
      return lacking.map((id) => known.get(id) ?? (known.set(id, NO_MEMBERSHIP), NO_MEMBERSHIP));
    },
  );
}

/** Null for each space that is missing or deleted. */
export async function loadAccesses(
  context: Context,
  userId: bigint | null,
  spaceIds: bigint[],
): Promise<(Access | null)[]> {
  const [spaces, memberships] = await Promise.all([
    loadSpace.many(context, spaceIds),
    loadMemberships(context, userId, spaceIds),
  ]);
  return spaces.map((space, at) =>
    space?.deleted === false ? { space, ...(memberships[at] as Membership) } : null,
  );
}

const readInHomeFeed = defineOwnRead<string[]>({
  name: 'read-home-spaces',
  types: { userId: 'bigint' },
  text: `SELECT array_agg(space_id::text) FROM memberships WHERE user_id = :userId AND state = ${JOINED} AND in_home_feed`,
});

/** The spaces whose posts the account wants in its home feed. */
export const homeSpaceIds = async (db: Database, userId: bigint): Promise<bigint[]> =>
  (await readInHomeFeed(db, { userId }))?.map(BigInt) ?? [];
