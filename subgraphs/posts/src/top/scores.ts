// Keeps each post's stored score equal to what `scoreIn` makes of its reactions, in every list that has the post.
import {
  backgroundContext,
  byKeys,
  columnsIn,
  defineTextKeyLoader,
  deleteByKeys,
  keySql,
  loadCounts,
  namesIn,
  oncePer,
  partsOf,
  toColumns,
  typesIn,
  valuesOf,
} from '@fanline/platform';
import type { Platform, Statement, Subscriber, SweepStep } from '@fanline/platform';
import { keyInText, keyText } from '../hydration/key.ts';
import { readLivePost } from '../hydration/post.ts';
import { MARKS } from '../marks/association.ts';
import { scoreIn } from '../marks/engagement.ts';
import { reactionsCounted } from '../marks/events.ts';
import { postDeleted, postExpired, postModerated, postTakenOut } from '../posts/events.ts';
import { RANKINGS, type InLists, type Ranking } from './rankings.ts';

/** One post in one list, each by its key. */
export interface Listed {
  list: string;
  post: string;
}

export interface Drift extends Listed {
  stored: number;
  score: number;
}

export const keyOfListed = ({ list, post }: Listed): string => `${list}:${post}`;

export const listedSql = ({ association: { target, actor } }: Ranking): string =>
  `${keySql(target, 'index')} AS list, ${keySql(actor, 'index')} AS post`;

export const keyColumnsOf = ({ association }: Ranking): string =>
  namesIn(columnsIn(association, 'index'), 'index').join();

const storeOf = oncePer((ranking: Ranking) => {
  const { table, association } = ranking;
  const key = typesIn(columnsIn(association, 'index'), 'index');
  return {
    load: defineTextKeyLoader(
      byKeys<Listed & { score: number }>(`read-${table}`, `${listedSql(ranking)}, score`, table, key),
      keyOfListed,
    ),
    remove: deleteByKeys<object>(`delete-${table}`, 'score', table, key),
  };
});

/** Those whose stored score is wrong. */
export async function findDrift(ranking: Ranking, platform: Platform, listed: Listed[]): Promise<Drift[]> {
  if (listed.length === 0) return [];
  const keys = listed.map(({ post }) => post);
  const [posts, counts, rows] = await Promise.all([
    Promise.all(keys.map((key) => readLivePost(platform, keyInText(key)))),
    loadCounts(MARKS, backgroundContext(platform, 'scores'), keys),
    storeOf(ranking).load.freshMany(platform, listed.map(keyOfListed)),
  ]);
  return listed.flatMap(({ list, post }, at) => {
    const score = posts[at] && ranking.isListed(posts[at], list) ? scoreIn(platform.config, counts[at]) : 0;
    const stored = rows[at]?.score ?? 0;
    return score === stored ? [] : { list, post, stored, score };
  });
}

async function storeScores(ranking: Ranking, { db }: Platform, drift: Drift[]): Promise<void> {
  const [key, partsIn] = [keyColumnsOf(ranking), (each: Listed): string[] => partsOf(keyOfListed(each))];
  const rows = drift.filter(({ score }) => score !== 0).map((each) => [...partsIn(each), each.score]);
  const gone = drift.filter(({ score }) => score === 0).map(partsIn);
  const text = `INSERT INTO ${ranking.table} (${key}, score) ${valuesOf(rows)}
    ON CONFLICT (${key}) DO UPDATE SET score = excluded.score`;
  // Upserts lock their rows in the order of the keys. Deletes would break that order, so they commit apart.
  const commit = (statement: Statement<object>, values: unknown[]): Promise<void> =>
    db.transaction(async (tx) => {
      await tx.query(statement, ...values);
      tx.changes(...new Set(drift.map(({ list }) => `${ranking.table} ${list}` as const)));
    });
  if (rows.length > 0) await commit({ text }, rows.flat());
  if (gone.length > 0) await commit(storeOf(ranking).remove, toColumns(gone));
}

/** It takes no lock, and looks again after each write. So of two workers that have read different counts, the later one mends it. */
export async function syncScores(ranking: Ranking, platform: Platform, listed: Listed[]): Promise<void> {
  const byKey = new Map(listed.map((each) => [keyOfListed(each), each]));
  const inOrder = [...byKey].toSorted(([a], [b]) => (a < b ? -1 : 1)).map(([, each]) => each);
  for (
    let drift = await findDrift(ranking, platform, inOrder);
    drift.length > 0;
    drift = await findDrift(ranking, platform, drift)
  )
    await storeScores(ranking, platform, drift);
}

/** A post with its lists, as its events tell of it. */
export type PostInLists = { userId: bigint; data: InLists };

/** The select list that gives that from `posts`. */
export const POST_IN_LISTS = `author_id AS "userId", json_build_object('post', id::text, 'spaces', array_to_string(space_ids, ','),
  'parent', reply_to_author_id::text || ':' || reply_to_id::text) AS data`;

export const listedIn = (ranking: Ranking, posts: PostInLists[]): Listed[] =>
  posts.flatMap(({ userId, data }) =>
    ranking
      .listsIn(data)
      .map((list) => ({ list, post: keyText({ authorId: userId, id: BigInt(data.post) }) })),
  );

async function syncPosts(platform: Platform, posts: PostInLists[]): Promise<void> {
  for (const ranking of RANKINGS) await syncScores(ranking, platform, listedIn(ranking, posts));
}

export const scorePosts: Subscriber<InLists> = {
  name: 'score-posts',
  kinds: [reactionsCounted, postDeleted, postExpired, postModerated, postTakenOut],
  handle: syncPosts,
};

const ERASED_AT_ONCE = 200;

const readPostsToErase: Statement<PostInLists> = {
  name: 'read-scored-posts-to-erase',
  text: `SELECT ${POST_IN_LISTS} FROM posts WHERE author_id = $1 AND id > $2 ORDER BY id LIMIT ${ERASED_AT_ONCE}`,
};

export const eraseScores: SweepStep = {
  name: 'scores',
  async run(platform, { userId }, after) {
    const posts = await platform.db.query(readPostsToErase, userId, after ?? -1);
    await syncPosts(platform, posts);
    return posts[ERASED_AT_ONCE - 1]?.data.post ?? null;
  },
};
