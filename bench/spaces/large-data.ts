// Spaces with very many members and posts, and very many spaces. An import of these would take minutes, so SQL writes the
// rows that the measured operations touch. Accounts, spaces and posts are numbered from 0, and a number gives the id.
import { ID_TIME_SHIFT } from '@fanline/platform';
import { ranks, TEXT } from '../data.ts';
import { THRESHOLD } from '../rig.ts';
import type { Scene, Side } from '../scene.ts';
import type { Site } from '../site.ts';

export const FEW = 100;
export const FOUNDED_MS = 1.7e12;

/** The numbers of the spaces that have members. */
export const [LARGE, SMALL, AT_THRESHOLD] = [0, 1, 2];
/** The first accounts are members of all three, and have `THRESHOLD` followers each. */
export const WRITERS = 20;
export const READERS = 2000;

const FIRST_ID = BigInt(FOUNDED_MS) << ID_TIME_SHIFT;
const FIRST_SPACE_ID = BigInt(FOUNDED_MS + 1) << ID_TIME_SHIFT;

export const accountId = (number: number): bigint => FIRST_ID + BigInt(number);
export const spaceId = (number: number): bigint => FIRST_SPACE_ID + BigInt(number);
export const spaceKey = (number: number): string => `film:${number}`;

/** Each account that is a member has written one post there, a millisecond after the account before it. */
export const postId = (space: number, author: number): bigint =>
  (BigInt(FOUNDED_MS + 1000 + author) << ID_TIME_SHIFT) + BigInt(space);

export const numbers = (count: number): string => `generate_series(0::bigint, ${count - 1}) AS n`;
export const timeSql = (ms: string): string => `to_timestamp((${FOUNDED_MS} + ${ms}) / 1000.0)`;

export const addAccounts = (site: Site, count: number): Promise<unknown> =>
  site.sql(`INSERT INTO users (id, subject, handle, display_name, created_at)
      SELECT ${FIRST_ID} + n, n, 'user_' || n, 'User ' || n, ${timeSql('0')} FROM ${numbers(count)};
    INSERT INTO user_keys SELECT 's:' || n, ${FIRST_ID} + n FROM ${numbers(count)} ORDER BY n::text COLLATE "C"`);

export const addSpaces = (site: Site, count: number): Promise<unknown> =>
  site.sql(`INSERT INTO spaces (id, created_at, is_listed, has_posts, key, kind, name, reading, posting, joining)
      SELECT ${FIRST_SPACE_ID} + n, ${timeSql('1')}, false, true, 'film:' || n, 'film', 'Film ' || n, 'EVERYONE', 'MEMBERS', 'OPEN'
      FROM ${numbers(count)};
    INSERT INTO space_keys SELECT 'film:' || n, ${FIRST_SPACE_ID} + n FROM ${numbers(count)} ORDER BY n::text COLLATE "C"`);

/** The first `count` accounts join, a millisecond apart. */
function addMembers(site: Site, space: number, count: number): Promise<unknown> {
  const link = `${spaceId(space)}, ${FIRST_ID} + n, ${timeSql('n')}, 1, 2`;
  const columns = 'space_id, user_id, since, version, state';
  return site.sql(`INSERT INTO memberships (${columns}, role) SELECT ${link}, 1 FROM ${numbers(count)};
    INSERT INTO space_members (${columns}) SELECT ${link} FROM ${numbers(count)};
    INSERT INTO space_member_counts VALUES (${spaceId(space)}, ${count}, 0)`);
}

/** The first `count` accounts write a SPACE post each. */
function addSpacePosts(site: Site, space: number, count: number): Promise<unknown> {
  const post = `${FIRST_ID} + n, ${postId(space, 0)} + (n << ${ID_TIME_SHIFT})`;
  return site.sql(`INSERT INTO posts (author_id, id, text, audience, space_ids)
      SELECT ${post}, '${TEXT} ' || n, 4, '{${spaceId(space)}}' FROM ${numbers(count)};
    INSERT INTO space_posts (space_id, author_id, post_id, since, version, state)
      SELECT ${spaceId(space)}, ${post}, ${timeSql('1000 + n')}, 1, 1 FROM ${numbers(count)};
    INSERT INTO space_post_counts VALUES (${spaceId(space)}, ${count}, 0)`);
}

/** One to five reactions each for posts from all over the newer half: 1 in 100 of the space's posts, and at least 50. */
function reactionsIn(space: number, count: number): Record<string, unknown>[] {
  const posts = Math.max(FEW / 2, count / 100);
  return ranks(posts).flatMap((_rank, at) => {
    const author = count - 1 - (at * count) / 2 / posts;
    const post = `p${postId(space, author)}_${accountId(author)}`;
    return ranks(1 + (at % 5)).map((user) => ({ user, post }));
  });
}

/** Its tokens are of members from all over the large space. */
export async function loadLarge({ rig, size }: Pick<Scene, 'rig' | 'size'>): Promise<Side> {
  const [site, many] = [await rig.site('large_spaces'), size.followers];
  await Promise.all([
    addAccounts(site, many),
    addSpaces(site, many),
    addMembers(site, LARGE, many),
    addSpacePosts(site, LARGE, many),
  ]);
  await addMembers(site, AT_THRESHOLD, THRESHOLD);
  await Promise.all([addMembers(site, SMALL, FEW), addSpacePosts(site, SMALL, FEW)]);
  await site.sql('ANALYZE');
  const fans = ranks(THRESHOLD, 2 * THRESHOLD);
  await site.import({
    follows: [
      ...ranks(WRITERS).flatMap((followee) => fans.map((follower) => ({ follower, followee }))),
      ...ranks(size.samples, FEW).map((followee) => ({ follower: THRESHOLD + Number(followee), followee })),
    ],
    reactions: [...reactionsIn(LARGE, many), ...reactionsIn(SMALL, FEW)],
  });
  await site.sql('VACUUM');
  await site.sql('CHECKPOINT');
  const readers = ranks(READERS).map((rank) => (Number(rank) * many) / READERS);
  return { site, fanline: await site.fanline(), tokens: await site.tokens(readers) };
}
