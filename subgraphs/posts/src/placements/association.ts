// A post is tied to each space in which it was placed. Its own row is the source of truth, and gives the ties their version.
import { NONE, timeOfId, type Association, type Link, type Platform } from '@fanline/platform';
import { loadSpace } from '@fanline/users';
import { keyInText, keyText } from '../hydration/key.ts';
import { readPostRow } from '../hydration/post.ts';
import { SPACE } from '../policy/audience.ts';
import { isWithheldSql } from '../policy/moderation.ts';
import { timeOfIdSql } from '../posts/bulk.ts';
import { lockAccount } from '../posts/count.ts';
import { removeErased } from '../posts/erase.ts';
import {
  idsIn,
  partForPost,
  postCreated,
  postDeleted,
  postExpired,
  postModerated,
  postTakenOut,
  postUpdated,
  type PostChange,
} from '../posts/events.ts';
import { defineListing } from '../sources/listing.ts';
import type { ListingIndex } from '../sources/listing-runs.ts';
import { markDeleted } from '../writing/delete.ts';

export const LISTED = 1;

// A deleted space lists nothing, so that no feed passes over its posts until its members have been swept.
const OF_SPACE = 'space_id = :name AND EXISTS (SELECT 1 FROM spaces WHERE id = :name AND NOT deleted)';

export const SPACE_INDEX: ListingIndex = {
  table: 'space_posts',
  type: 'bigint',
  where: `${OF_SPACE} AND state = ${LISTED}`,
  // The same rows, in the spelling that only the index `space_posts_by_kind` matches.
  whereByKind: `${OF_SPACE} AND num_nulls(since) = 0`,
  group: `CASE audience WHEN ${SPACE} THEN space_id ELSE audience END`,
};

export const IN_SPACES = defineListing<bigint>(SPACE_INDEX);

/** The function `isListedIn`, in SQL. */
const IS_LISTED = `deleted_at IS NULL AND space_id <> ALL(taken_out_of) AND NOT ${isWithheldSql()} AND NOT is_expired`;

const rowsSql = (
  table: string,
  join: string,
): string => `(SELECT author_id, id, space_id, version, audience, kind,
    CASE WHEN ${IS_LISTED} THEN ${LISTED} ELSE ${NONE} END AS state, CASE WHEN ${IS_LISTED} THEN ${timeOfIdSql('id')} END AS since
  FROM ${table} ${join} unnest(space_ids) AS space_id ON true)`;

/** The placements of a table with the columns of `posts`, as a forward table. */
export const placementsSql = (table: string): string => rowsSql(table, 'JOIN');

export const PLACEMENTS: Association = {
  name: 'placement',
  tables: {
    forward: `${placementsSql('posts')} AS links`,
    index: 'space_posts',
    counts: 'space_post_counts',
  },
  unfilteredForward: `${rowsSql('posts', 'LEFT JOIN')} AS links`,
  actor: [
    { type: 'bigint', forward: 'author_id', index: 'author_id' },
    { type: 'bigint', forward: 'id', index: 'post_id' },
  ],
  target: [{ type: 'bigint', forward: 'space_id', index: 'space_id' }],
  copied: ['audience', 'kind'],
  states: ['none', 'listed'],
  counted: LISTED,
  sharedRowsOf: (space) => [IN_SPACES.nameOf(BigInt(space))],
  changes: [postCreated, postUpdated, postDeleted, postTakenOut, postModerated, postExpired],
  payloads: {
    linksIn({ userId, data }) {
      const { post, spaces, listedIn, audienceAndKind: copied, version = 1 } = data as PostChange;
      if (spaces === undefined) return [];
      const key = { authorId: userId, id: BigInt(post) };
      return idsIn(spaces).map((spaceId) => {
        const since = idsIn(listedIn).includes(spaceId) ? timeOfId(key.id) : null;
        return {
          actor: keyText(key),
          target: String(spaceId),
          state: since ? LISTED : NONE,
          since,
          version,
          copied,
        };
      });
    },
    partFor: partForPost,
  },
  lockActor: lockAccount,
  async afterIndexed(platform, links) {
    await Promise.all([removeErased(PLACEMENTS, platform, links), deleteIfSpaceIsGone(platform, links)]);
  },
};

/** Deletes the SPACE posts of deleted spaces. A space's sweep misses a post that the index takes after the sweep has passed. */
export async function deleteIfSpaceIsGone(platform: Platform, links: Link[]): Promise<void> {
  const spaces = await loadSpace.freshMany(
    platform,
    links.map(({ target }) => BigInt(target)),
  );
  const gone = links.filter((_link, at) => spaces[at]?.deleted);
  for (const post of await Promise.all(gone.map(({ actor }) => readPostRow(platform, keyInText(actor)))))
    if (post?.audience === SPACE && post.deletedAt === null) await markDeleted(platform, post);
}
