// Checks the spaces in which a new post is to be placed.
import { badInput, checkCount, Refusal, type Context } from '@fanline/platform';
import { BANNED, canPostIn, findAccesses, noSuchSpace, parseSpaceId, type Space } from '@fanline/users';
import { SPACE } from '../policy/audience.ts';

export const MOST_PLACES = 10;

export function parseSpaceIds(publicIds: string[] | null | undefined): bigint[] {
  const ids = checkCount('spaceIds', publicIds ?? [], MOST_PLACES).map(parseSpaceId);
  if (!ids.every((id) => id !== null)) throw noSuchSpace('spaceIds');
  return [...new Set(ids)];
}

export async function requireSpacesToPostIn(context: Context, spaceIds: bigint[]): Promise<Space[]> {
  if (spaceIds.length === 0) return [];
  return (await findAccesses(context, spaceIds)).map((access) => {
    if (!access) throw noSuchSpace('spaceIds');
    if (canPostIn(access)) return access.space;
    const cause =
      access.state === BANNED ? 'that has banned the caller' : `in which only ${access.space.posting} post`;
    throw new Refusal('FORBIDDEN', `spaceIds names a space ${cause}`, { field: 'spaceIds' });
  });
}

/** Unless its author says otherwise, a post in a space for members is for those members. */
export function chooseAudience(spaces: Space[], audience: number, isGiven: boolean): number {
  const isForSpace = isGiven ? audience === SPACE : spaces.some(({ reading }) => reading === 'MEMBERS');
  if (!isForSpace) return audience;
  if (spaces.length === 1) return SPACE;
  throw badInput(
    'spaceIds',
    isGiven
      ? 'must name exactly one space for the audience SPACE'
      : 'may name a space for members together with others only if an audience is given',
  );
}
