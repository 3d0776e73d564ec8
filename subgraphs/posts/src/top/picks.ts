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
  return keptInMemory(table, loader, WORK.row);
}

const readsOf = oncePer((ranking: Ranking) => {
  const { table, association, byTime } = ranking;
  const post = keySql(association.actor, 'index');
  const firstSql = (entry: string, from: string, order: string[], limit: number): string =>
    `array_to_string(array(SELECT ${entry} ${from} ORDER BY ${order.map((it) => `${it} DESC`).join()} LIMIT ${limit}), ',')`;
  return {
    /** Each entry of `negative` is a key, a space and the score. */
    scored: defineKeptRead<{ above: string; negative: string }>(
      ranking,
      table,
      (
        ofList,
      ) => `SELECT ${firstSql(post, `${ofList} AND score > 0`, ['score', ...byTime.scores], BEST)} AS above,
        ${firstSql(`${post} || ' ' || score::text`, `${ofList} AND score < 0`, byTime.scores, MOST_BELOW)} AS negative`,
    ),
    newest: defineKeptRead<{ posts: string }>(
      ranking,
      association.tables.index,
      (ofList) =>
        `SELECT ${firstSql(post, `${ofList} AND state = ${association.counted}`, byTime.index, BEST + MOST_BELOW)} AS posts`,
    ),
  };
});

/** The list's picks as they are now, in the form that `parsePicks` reads. */
export async function loadPicks(ranking: Ranking, context: Context, list: string): Promise<string> {
  const { scored, newest } = readsOf(ranking);
  const row = await scored(context, list);
  if (!row?.negative) return row?.above ?? NO_PICKS;
  const above = new Set(listIn(row.above));
  let room = BEST - above.size;
  if (room === 0) return row.above;

  const scores = new Map(listIn(row.negative).map((entry) => entry.split(' ') as [string, string]));
  const posts = listIn((await newest(context, list))?.posts);
  context.budget.meter.countKeys(scores.size + posts.length);
  const negative: string[] = [];
  for (const post of posts) {
    if (scores.has(post)) negative.push(post);
    // Posts with the score 0 fill the best, down to this one. So the negative ones are among the rest.
    else if (!above.has(post) && --room === 0)
      return negative.length > 0 ? `${row.above};${negative.join()};${post}` : row.above;
  }
  const best = negative.toSorted((a, b) => Number(scores.get(b)) - Number(scores.get(a))).slice(0, room);
  return `${row.above};${[...new Set([...best, ...negative])].join()}`;
}
