// The order TOP is a list's 500 best posts, by score and then newest first, and then the rest, newest first. Most posts have the
// score 0, so that is the order NEWEST with some posts moved. Those are the picks, and a new post finds its place among old ones.
import {
  defineLoader,
  defineRead,
  keptInMemory,
  keySql,
  oncePer,
  partsOf,
  typesIn,
  WORK,
} from '@fanline/platform';
import type { Context, SharedRows } from '@fanline/platform';
import { BOTTOM, keyText } from '../hydration/key.ts';
import type { Ranking } from './rankings.ts';

const BEST = 500;
/** This bounds a read. Only so many of the newest posts with a score below 0 are moved down. */
const MOST_BELOW = 1000;

/** Posts are named by `keyText`. */
export interface Picks {
  /** The best posts with a score above 0, which come first. */
  above: string[];
  /** The posts with a score below 0 that are newer than `cut`. They come just before the posts that are older than it. */
  below: string[];
  cut: string;
}

const listIn = (text?: string | null): string[] => (text ? text.split(',') : []);

export const NO_PICKS = '';

export function parsePicks(text: string): Picks {
  const [above, below, cut = keyText(BOTTOM)] = text.split(';');
  return { above: listIn(above), below: listIn(below), cut };
}

/** One shared row for each list, from a read that names the list by the columns of the index. */
function defineKeptRead<Row extends object>(
  { association: { target } }: Ranking,
  table: string,
  select: (ofList: string) => string,
): SharedRows<string, Row> {
  const read = defineRead<Row>({
    name: `read-picks-from-${table}`,
    types: typesIn(target, 'index'),
    text: select(`FROM ${table} WHERE ${target.map(({ index }) => `${index} = :${index}`).join(' AND ')}`),
    ofEach: true,
    mostCalls: 100,
  });
  const valuesFor = (list: string): Record<string, string> =>
    Object.fromEntries(target.map(({ index }, at) => [index, String(partsOf(list)[at])]));
  const loader = defineLoader<string, Row & { list: string }>({
    fetch: (db, lists) =>
      Promise.all(lists.map(async (list) => ({ list, ...((await read(db, valuesFor(list)))[0] as Row) }))),
    keyOf: ({ list }) => list,
  });
  // An index alone gives several keys for the price of one row.
  return keptInMemory(table, loader, WORK.row + (BEST * WORK.probe) / 8);
}

/** Lists with commas. Each entry of `negative` is a key, a space and the score. */
type Scored = { above: string; negative: string };
type Newest = { posts: string };

const readsOf = oncePer((ranking: Ranking) => {
  const { table, association, byTime } = ranking;
  const post = keySql(association.actor, 'index');
  const firstSql = (entry: string, from: string, order: string[], limit: number): string =>
    `array_to_string(array(SELECT ${entry} ${from} ORDER BY ${order.map((it) => `${it} DESC`).join()} LIMIT ${limit}), ',')`;
  return {
    loadScored: defineKeptRead<Scored>(
      ranking,
      table,
      (
        ofList,
      ) => `SELECT ${firstSql(post, `${ofList} AND score > 0`, ['score', ...byTime.scores], BEST)} AS above,
        ${firstSql(`${post} || ' ' || score::text`, `${ofList} AND score < 0`, byTime.scores, MOST_BELOW)} AS negative`,
    ),
    loadNewest: defineKeptRead<Newest>(
      ranking,
      association.tables.index,
      (ofList) =>
        `SELECT ${firstSql(post, `${ofList} AND state = ${association.counted}`, byTime.index, BEST + MOST_BELOW)} AS posts`,
    ),
  };
});

/** Places the posts with a score below 0 among the list's newest. */
function pick(scored: Scored, newest: string): string {
  const above = new Set(listIn(scored.above));
  const scores = new Map(listIn(scored.negative).map((entry) => entry.split(' ') as [string, string]));
  const negative: string[] = [];
  let room = BEST - above.size;
  for (const post of listIn(newest)) {
    if (scores.has(post)) negative.push(post);
    // Posts with the score 0 fill the best, down to this one. So the negative ones are among the rest.
    else if (!above.has(post) && --room === 0)
      return negative.length > 0 ? `${scored.above};${negative.join()};${post}` : scored.above;
  }
  const best = negative.toSorted((a, b) => Number(scores.get(b)) - Number(scores.get(a))).slice(0, room);
  return `${scored.above};${[...new Set([...best, ...negative])].join()}`;
}

/** The same two shared rows give the same picks, so those are worked out once. */
const pickOnce = oncePer((scored: Scored) => oncePer(({ posts }: Newest) => pick(scored, posts)));

/** The list's picks as they are now, in the form that `parsePicks` reads. */
export async function loadPicks(ranking: Ranking, context: Context, list: string): Promise<string> {
  const { loadScored, loadNewest } = readsOf(ranking);
  const scored = await loadScored(context, list);
  if (!scored?.negative || listIn(scored.above).length === BEST) return scored?.above ?? NO_PICKS;
  const newest = await loadNewest(context, list);
  return newest ? pickOnce(scored)(newest) : scored.above;
}
