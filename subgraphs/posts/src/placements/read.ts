import { countIn, loadCounts, loadOwnLinks, type Context } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { keyInText, type PostKey } from '../hydration/key.ts';
import type { Entries, Wanted } from '../sources/range.ts';
import { IN_SPACES, LISTED, PLACEMENTS } from './association.ts';

/** The account's own posts in these spaces that the index may not have yet. Read the index only after this has answered. */
export async function ownPostsIn(
  context: Context,
  userId: bigint | null,
  spaceIds: bigint[],
): Promise<PostKey[]> {
  const keys: PostKey[] = [];
  for (const [space, links] of await loadOwnLinks(PLACEMENTS, context, userId))
    for (const { actor, state } of spaceIds.includes(BigInt(space)) ? links.values() : [])
      if (state === LISTED) keys.push(keyInText(actor));
  return keys;
}

/** The newest entries of these spaces, with the reader's own posts as soon as they are written. */
export const newestInSpaces = async (
  context: Context,
  readerId: bigint | null,
  spaceIds: bigint[],
  wanted: Wanted,
): Promise<Entries | null> =>
  IN_SPACES.newest(context, spaceIds, wanted, await ownPostsIn(context, readerId, spaceIds));

export const countPostsIn = async (context: Context, spaceId: bigint): Promise<number> =>
  countIn((await loadCounts(PLACEMENTS, context, [String(spaceId)], (await viewerOf(context)).id))[0]);
