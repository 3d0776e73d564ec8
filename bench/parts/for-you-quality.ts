// How much of what people reacted to next was in their top 20. The file has the columns user, item and second, in the order
// of time. An item is a post by the account that shared it first, and each later share is a reaction.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { keepBusy, send } from '../load.ts';
import type { Rig } from '../rig.ts';
import type { Scene } from '../scene.ts';

const DAY = 86_400;
const TOP = 20;
const READERS = 600;
const QUERY = JSON.stringify({ query: `{ forYou(first: ${TOP}) { edges { node { text } } } }` });

type Share = { user: string; item: string; second: number };

interface Cut {
  second: number;
  /** The first share of each item, oldest first. */
  posts: Share[];
  reactions: Share[];
  readers: Reader[];
}

interface Reader {
  user: string;
  /** The items that it has shared before the cut, and those of the day after. */
  past: Set<string>;
  next: Set<string>;
}

/** The readers are a random sample of all who share something in the day after the cut. */
function cutAt(shares: Share[], cut: number): Cut {
  const [posts, reactions, readers] = [new Map<string, Share>(), [] as Share[], new Map<string, Reader>()];
  for (const share of shares.filter(({ second }) => second <= cut + DAY)) {
    const { user, item, second } = share;
    const reader = readers.get(user) ?? { user, past: new Set(), next: new Set() };
    readers.set(user, reader);
    if (reader.past.has(item)) continue;
    reader[second > cut ? 'next' : 'past'].add(item);
    if (second > cut) continue;
    if (posts.has(item)) reactions.push(share);
    else posts.set(item, share);
  }
  const random = seededRandom(1);
  const active = [...readers.values()].filter(({ next }) => next.size > 0);
  const sample = active.filter(() => random() < READERS / active.length);
  return { second: cut, posts: [...posts.values()], reactions, readers: sample };
}

/** Each reader's top items. */
type Tops = Map<Reader, string[]>;

const inOneOrder = ({ readers }: Cut, items: string[]): Tops =>
  new Map(readers.map((reader) => [reader, items.filter((item) => !reader.past.has(item)).slice(0, TOP)]));

const newest = (cut: Cut): Tops => inOneOrder(cut, cut.posts.map(({ item }) => item).toReversed());

function mostPopular(cut: Cut): Tops {
  const counts = new Map<string, number>();
  for (const { item } of cut.reactions) counts.set(item, (counts.get(item) ?? 0) + 1);
  return inOneOrder(
    cut,
    [...counts].toSorted((a, b) => b[1] - a[1]).map(([item]) => item),
  );
}

/** Imports the past so that it ends now, and asks for each reader's first page. */
async function served(rig: Rig, cut: Cut, checkout?: string): Promise<Tops> {
  const site = await rig.site(`shares_${cut.second}_${checkout ? 'earlier' : 'ours'}`, checkout);
  const startMs = Date.now() - cut.second * 1000;
  const timeOf = ({ second }: Share): number => startMs + second * 1000;
  const authors = new Map(cut.posts.map(({ item, user }) => [item, user]));
  await site.import({
    users: cut.readers.map(({ user }) => ({ subject: user })),
    posts: cut.posts.map((it) => ({
      client_id: it.item,
      author: it.user,
      text: it.item,
      created_at: timeOf(it),
    })),
    reactions: cut.reactions.map((it) => ({
      user: it.user,
      post: it.item,
      post_author: authors.get(it.item),
      created_at: timeOf(it),
    })),
  });
  const [fanline, tokens] = await Promise.all([
    site.fanline(),
    site.tokens(cut.readers.map(({ user }) => user)),
  ]);
  const tops: Tops = new Map();
  const ask = async (turn: number): Promise<void> => {
    const answer = await send(fanline.port, String(tokens[turn]), QUERY);
    tops.set(
      cut.readers[turn] as Reader,
      Array.from(answer.matchAll(/"text":"([^"]*)"/g), ([, item]) => String(item)),
    );
  };
  await keepBusy(ask, (turn) => turn < tokens.length, 2);
  await fanline.stop();
  return tops;
}

const meanOf = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** In percent, the mean over readers of the share of their `wanted` items that was in their top. Readers who want none are left out. */
const recall = (tops: Tops, wanted: (reader: Reader) => string[]): number =>
  100 *
  meanOf(
    [...tops].flatMap(([reader, top]) => {
      const items = wanted(reader);
      return items.length > 0 ? items.filter((item) => top.includes(item)).length / items.length : [];
    }),
  );

/** The weights were chosen on the first half of the file's time, so the cuts are the ends of the days in the second. */
export async function forYouQuality(
  { rig, report }: Pick<Scene, 'rig' | 'report'>,
  path: string,
  checkout?: string,
): Promise<void> {
  const rows = parse<Record<keyof Share, string>>(gunzipSync(readFileSync(path)), { columns: true });
  const shares = rows.map((row) => ({ ...row, second: Number(row.second) }));
  const end = shares.at(-1)?.second ?? 0;
  const figures: Record<'ofExisting' | 'ofAll', number[][]> = { ofExisting: [], ofAll: [] };
  for (let day = Math.ceil(end / 2 / DAY); (day + 1) * DAY <= end; day++) {
    const cut = cutAt(shares, day * DAY);
    const all = [await served(rig, cut), newest(cut), mostPopular(cut)];
    if (checkout) all.push(await served(rig, cut, checkout));
    const existing = new Set(cut.posts.map(({ item }) => item));
    figures.ofExisting.push(
      all.map((tops) => recall(tops, ({ next }) => [...next].filter((it) => existing.has(it)))),
    );
    figures.ofAll.push(all.map((tops) => recall(tops, ({ next }) => [...next])));
  }
  const text = `#% (#% to #% by cut); newest #%, most popular #%${checkout ? ', the earlier commit #%' : ''}`;
  const add = (work: string, byCut: number[][]): void => {
    const column = (at: number): number[] => byCut.map((row) => Number(row[at]));
    const [ours = 0, ...others] = byCut[0]?.map((_figure, at) => meanOf(column(at))) ?? [];
    const values = [ours, Math.min(...column(0)), Math.max(...column(0)), ...others];
    report.add(work, text, values, { words: '32%', isMet: ours >= 32 });
  };
  add(
    `The next day's reactions that were in For you's top ${TOP}, over ${figures.ofAll.length} cuts`,
    figures.ofAll,
  );
  add('The same, of the reactions to posts that existed at the cut', figures.ofExisting);
}
