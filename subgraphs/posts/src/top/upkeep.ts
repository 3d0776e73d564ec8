// Finds the scores that no event has kept right: those that release 2 has left out, and those of other REACTION_KINDS or QUIET_REACTIONS.
import {
  byKeys,
  columnsIn,
  defineSweep,
  firstKey,
  isPending,
  ownerOf,
  partsOf,
  placeholders,
  toColumns,
} from '@fanline/platform';
import type { Audit, Difference, EventKind, Platform, Statement } from '@fanline/platform';
import { accountDeleted, everyAccount } from '@fanline/users';
import { keyInText, keyText, publicPostId, type PostKey } from '../hydration/key.ts';
import { RANKINGS, type Ranking } from './rankings.ts';
import {
  findDrift,
  keyColumnsOf,
  keyOfListed,
  listedIn,
  listedSql,
  POST_IN_LISTS,
  scorePosts,
  syncScores,
} from './scores.ts';
import type { Drift, Listed, PostInLists } from './scores.ts';

/** The migration and `migrate --finish` emit this for the replies of release 2. It belongs to no account, and so has the id 0. */
export const scoresInstalled: EventKind = { name: 'scores.installed', lane: 'sweep' };

const STEP = 2000;

const scanMarked: Statement<PostKey> = {
  name: 'scan-marked-posts',
  text: `SELECT author_id AS "authorId", post_id AS id FROM marker_counts
    WHERE (author_id, post_id) > ($1, $2) AND author_id <= $3 ORDER BY author_id, post_id LIMIT ${STEP}`,
};

const readLists = byKeys<PostInLists>('read-lists-of-posts', POST_IN_LISTS, 'posts', {
  author_id: 'bigint',
  id: 'bigint',
});

/** In steps, the accounts' posts that have ever had a mark. */
async function* markedPosts({ db }: Platform, ids: bigint[]): AsyncGenerator<PostInLists[]> {
  for (let after: PostKey | undefined = { authorId: ids[0] ?? 0n, id: -1n }; after;) {
    const step: PostKey[] = await db.query(scanMarked, after.authorId, after.id, ids.at(-1));
    const keys = new Set(step.map(keyText));
    if (keys.size === 0) return;
    const posts = await db.lookUp(readLists, ...toColumns([...keys].map(partsOf)));
    yield posts.filter(({ userId, data }) => keys.has(`${userId}:${data.post}`));
    after = step[STEP - 1];
  }
}

/** In steps, the stored scores in the lists of these accounts and spaces. */
async function* storedScores(ranking: Ranking, { db }: Platform, ids: bigint[]): AsyncGenerator<Listed[]> {
  const [key, columns] = [keyColumnsOf(ranking), columnsIn(ranking.association, 'index')];
  const scan: Statement<Listed> = {
    name: `scan-${ranking.table}`,
    text: `SELECT ${listedSql(ranking)} FROM ${ranking.table}
      WHERE (${key}) > (${placeholders(columns.length, 2)}) AND ${columns[0]?.index} <= $1 ORDER BY ${key} LIMIT ${STEP}`,
  };
  for (let after: string | undefined = `${ids[0] ?? 0}:${firstKey(columns.slice(1))}`; after;) {
    const step: Listed[] = await db.query(scan, ids.at(-1), ...partsOf(after));
    yield step;
    const last = step[STEP - 1];
    after = last && keyOfListed(last);
  }
}

/** In steps, the scores that are missing, and then the stored ones that are wrong. */
async function* findSuspects(platform: Platform, ids: bigint[]): AsyncGenerator<[Ranking, Drift[]]> {
  for await (const posts of markedPosts(platform, ids))
    for (const ranking of RANKINGS) {
      const drift = await findDrift(ranking, platform, listedIn(ranking, posts));
      yield [ranking, drift.filter(({ stored }) => stored === 0)];
    }
  for (const ranking of RANKINGS)
    for await (const listed of storedScores(ranking, platform, ids))
      yield [ranking, await findDrift(ranking, platform, listed)];
}

export const scoreAll = defineSweep('score-all', scoresInstalled, [
  everyAccount(async (platform, userIds) => {
    for await (const [ranking, drift] of findSuspects(platform, userIds))
      await syncScores(ranking, platform, drift);
  }),
]);

export const auditScores: Audit = async (platform, ids, repair) => {
  const { db } = platform;
  const differences: Difference[] = [];
  for await (const [ranking, suspects] of findSuspects(platform, ids)) {
    if (suspects.length > 0 && (await isPending(db, [scoresInstalled], 0n, {}))) break;
    for (const drift of suspects) {
      const post = keyInText(drift.post);
      if (await isPending(db, scorePosts.kinds, post.authorId, { post: String(post.id) })) continue;
      if (await isPending(db, [accountDeleted], post.authorId, {})) continue;
      // The post's event may have been finished since the first look, or its count have moved again.
      if ((await findDrift(ranking, platform, [drift]))[0]?.score !== drift.score) continue;
      if (repair) await syncScores(ranking, platform, [drift]);
      const detail = `${publicPostId(post)} should have ${drift.score}`;
      differences.push({ kind: ranking.name, userId: ownerOf(drift.list), detail });
    }
  }
  return differences;
};
