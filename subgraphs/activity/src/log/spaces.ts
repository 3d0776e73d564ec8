// Finds the spaces of a change. A deleted space keeps its row, and with that its key.
import type { Platform } from '@fanline/platform';
import { readPostRow, type ShownRow } from '@fanline/posts';
import { loadSpace } from '@fanline/users';
import type { Change } from './changes.ts';
import type { StoredSpace } from './stored.ts';

/** Null if the row of the change's post must tell them. */
export function spaceIdsOf({ spaceId, placedIn, post }: Change): bigint[] | null {
  if (spaceId !== undefined) return [spaceId];
  return placedIn ?? (post ? null : []);
}

async function placesOf(platform: Platform, post: ShownRow | null): Promise<bigint[]> {
  const root =
    post?.rootAuthorId && post.rootId
      ? await readPostRow(platform, { authorId: post.rootAuthorId, id: post.rootId })
      : post;
  return root?.spaceIds ?? [];
}

export async function readSpacesOf(
  platform: Platform,
  change: Change,
  post: ShownRow | null,
): Promise<StoredSpace[] | null> {
  const ids = spaceIdsOf(change) ?? (await placesOf(platform, post));
  if (ids.length === 0) return null;
  const spaces = await loadSpace.freshMany(platform, ids);
  return ids.map((id, at) => [String(id), spaces[at]?.key ?? null]);
}

/** `placesOf` for a row of `posts`. */
export const PLACES_SQL = `coalesce((SELECT space_ids FROM posts AS root
  WHERE root.author_id = posts.root_author_id AND root.id = posts.root_id), space_ids)`;

/** `readSpacesOf` for an array of ids. */
export const spacesSql = (ids: string): string =>
  `(SELECT jsonb_agg(jsonb_build_array(space_id::text, (SELECT key FROM spaces WHERE spaces.id = space_id)) ORDER BY place)
    FROM unnest(${ids}) WITH ORDINALITY AS places (space_id, place))`;
