// Keeps the overlaps of `marks/overlaps.ts` in line with the reactions. With one kind of reaction there is nothing to do.
import {
  byKeys,
  dayOf,
  defineSweep,
  isPending,
  partsOf,
  slicesOf,
  SWEEP_BATCH,
  toColumns,
} from '@fanline/platform';
import type { Audit, Difference, Platform, Queries, Statement, Subscriber } from '@fanline/platform';
import { deletedAmong, everyAccount } from '@fanline/users';
import { keyInText, keyText, publicPostId } from '../hydration/key.ts';
import { readLivePost } from '../hydration/post.ts';
import { dropCounts, IS_REACTION_SQL } from '../marks/association.ts';
import { reactionAdded, reactionRemoved, reactionsImported } from '../marks/events.ts';
import {
  changeOverlaps,
  OVERLAPS,
  pairOf,
  readOverlaps,
  removeOverlaps,
  type Overlap,
  type Pair,
} from '../marks/overlaps.ts';
import { lockAccount } from '../posts/count.ts';
import { reactionsInstalled } from './upkeep.ts';

const STEP = 5000;
const KINDS = [reactionAdded, reactionRemoved, reactionsImported];
const PAIR_SQL = `author_id::text || ':' || post_id::text || ':' || user_id::text`;

export const accountOf = (pair: Pair): bigint => BigInt(String(partsOf(pair)[2]));

export const readReactions = byKeys<{ pair: Pair; kind: string; since: Date | null }>(
  'read-reactions-of-pairs',
  `${PAIR_SQL} AS pair, kind, since`,
  'marks',
  { author_id: 'bigint', post_id: 'bigint', user_id: 'bigint' },
  `AND ${IS_REACTION_SQL} ORDER BY kind`,
  2,
);

/** The overlaps that the reactions call for, and the pairs that have ever had two kinds. An undone reaction stays as a row. */
async function readTruth(sql: Queries, pairs: Pair[]): Promise<{ overlaps: Overlap[]; mixed: Pair[] }> {
  const rows = pairs.length > 0 ? await sql.query(readReactions, ...toColumns(pairs.map(partsOf))) : [];
  const rowsOf = new Map(pairs.map((pair): [Pair, typeof rows] => [pair, []]));
  for (const row of rows) rowsOf.get(row.pair)?.push(row);
  const mixed = [...rowsOf].filter(([, own]) => own.length > 1);
  const overlaps = mixed.flatMap(([pair, own]) => {
    const kindsOn = new Map<number, string[]>();
    for (const { kind, since } of own)
      if (since) kindsOn.set(dayOf(since), [...(kindsOn.get(dayOf(since)) ?? []), kind]);
    return [...kindsOn]
      .filter(([, kinds]) => kinds.length > 1)
      .map(([day, kinds]) => ({
        actor: String(accountOf(pair)),
        target: `${keyText(keyInText(pair))}:${day}:${kinds.join()}`,
        state: OVERLAPS.counted,
        since: null,
      }));
  });
  return { overlaps, mixed: mixed.map(([pair]) => pair) };
}

function lacking(some: Overlap[], others: Overlap[]): Overlap[] {
  const known = new Set(others.map(({ actor, target }) => `${actor} ${target}`));
  return some.filter(({ actor, target }) => !known.has(`${actor} ${target}`));
}

async function compare(sql: Queries, pairs: Pair[]): Promise<[missing: Overlap[], stray: Overlap[]]> {
  const { overlaps, mixed } = await readTruth(sql, pairs);
  const stored = await readOverlaps(sql, mixed);
  return [lacking(overlaps, stored), lacking(stored, overlaps)];
}

/** The first look takes no lock. It leaves out what an erasure or a post's deletion is removing. */
async function findWrong(platform: Platform, pairs: Pair[]): Promise<Pair[]> {
  const lookUps: Queries = { query: (...call) => platform.db.lookUp(...call) };
  const wrong = [...new Set((await compare(lookUps, [...new Set(pairs)])).flat().map(pairOf))];
  if (wrong.length === 0) return [];
  const [deleted, posts] = await Promise.all([
    deletedAmong(platform, wrong.map(accountOf)),
    Promise.all(wrong.map((pair) => readLivePost(platform, keyInText(pair)))),
  ]);
  return wrong.filter((pair, at) => posts[at] && !deleted.has(accountOf(pair)));
}

/** Under an account's lock its reactions cannot change, and its erasure cannot begin. */
async function mend(platform: Platform, pairs: Pair[]): Promise<void> {
  for (const some of slicesOf(pairs, SWEEP_BATCH))
    await platform.db.transaction(async (tx) => {
      const ids = [...new Set(some.map(accountOf))].toSorted((a, b) => (a < b ? -1 : 1));
      for (const id of ids) await lockAccount(tx, id);
      const deleted = await deletedAmong(platform, ids, tx);
      await changeOverlaps(
        tx,
        ...(await compare(
          tx,
          some.filter((pair) => !deleted.has(accountOf(pair))),
        )),
      );
    });
  // Either this sees that a post is deleted, or the sweep that the deletion starts sees its new overlaps.
  await Promise.all(
    pairs.map(async (pair) => {
      if (await readLivePost(platform, keyInText(pair))) return;
      await platform.db.transaction((tx) => removeOverlaps(tx, [pair]));
      await dropCounts(platform, keyInText(pair));
    }),
  );
}

export const countOverlaps: Subscriber = {
  name: 'count-overlaps',
  kinds: KINDS,
  async handle(platform, events) {
    if (platform.config.REACTION_KINDS.length === 1) return;
    const pairs = events.map(({ userId, data }) =>
      pairOf({ actor: String(userId), target: String(data.other) }),
    );
    await mend(platform, await findWrong(platform, pairs));
  },
};

// It looks at the next marks up to the account $4. It gives the pairs that have several, and the last pair of a full step.
const scanMixed: Statement<{ pair: Pair; isLast: boolean }> = {
  name: 'scan-mixed-reactions',
  text: `SELECT ${PAIR_SQL} AS pair, "isLast" FROM (
      SELECT user_id, author_id, post_id, count(*) AS marks, sum(count(*)) OVER (ORDER BY user_id, author_id, post_id) = ${STEP} AS "isLast"
      FROM (SELECT user_id, author_id, post_id FROM marks WHERE (user_id, author_id, post_id) > ($3, $1, $2) AND user_id <= $4
        ORDER BY user_id, author_id, post_id LIMIT ${STEP}) AS step GROUP BY user_id, author_id, post_id
    ) AS pairs WHERE marks > 1 OR "isLast"`,
};

/** In batches, the pairs of these accounts that may have several kinds of reaction. */
export async function* mixedPairsOf(platform: Platform, userIds: bigint[]): AsyncGenerator<Pair[]> {
  if (platform.config.REACTION_KINDS.length === 1 || userIds.length === 0) return;
  for (let after: Pair | undefined = `-1:-1:${userIds[0]}`; after;) {
    const rows: { pair: Pair; isLast: boolean }[] = await platform.db.query(
      scanMixed,
      ...partsOf(after),
      userIds.at(-1),
    );
    yield rows.map(({ pair }) => pair);
    after = rows.find(({ isLast }) => isLast)?.pair;
  }
}

/** Release 2 kept no overlaps. */
export const countAllOverlaps = defineSweep('count-all-overlaps', reactionsInstalled, [
  everyAccount(async (platform, userIds) => {
    for await (const pairs of mixedPairsOf(platform, userIds))
      await mend(platform, await findWrong(platform, pairs));
  }),
]);

/** A pair may only be waiting for an event, from before the second look or from during it. */
async function isStillWrong(platform: Platform, pair: Pair): Promise<boolean> {
  const isWaiting = async (): Promise<boolean> =>
    (await isPending(platform.db, KINDS, accountOf(pair), {})) ||
    isPending(platform.db, [reactionsInstalled], 0n, {});
  return !(await isWaiting()) && (await findWrong(platform, [pair])).length > 0 && !(await isWaiting());
}

export const auditOverlaps: Audit = async (platform, userIds, repair) => {
  const differences: Difference[] = [];
  for await (const pairs of mixedPairsOf(platform, userIds))
    for (const pair of await findWrong(platform, pairs)) {
      if (!(await isStillWrong(platform, pair))) continue;
      if (repair) await mend(platform, [pair]);
      const detail = `its kinds of reaction to ${publicPostId(keyInText(pair))} are not counted as one account's`;
      differences.push({ kind: 'reaction-overlap', userId: accountOf(pair), detail });
    }
  return differences;
};
