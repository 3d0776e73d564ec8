// Every count of an association is read here, for a page, a profile or a ranking alike.
import type { Context } from '../graphql/context.ts';
import { defineLoader } from '../graphql/loader.ts';
import type { RowName } from '../memory/journal.ts';
import { keptInMemory } from '../memory/shared-rows.ts';
import { byKeys, toColumns } from '../postgres/statement.ts';
import { oncePer } from '../process/once-per.ts';
import { keySql, matchSql, namesIn, partsOf, typesIn, type Association } from './association.ts';
import { loadOwnLinks, ownLinksTo, type OwnLinks } from './own-links.ts';

/** The counts of the targets that are read together, by the rest of their keys. A target that is read alone has the rest ''. */
export type Counts = ReadonlyMap<string, number>;

const NO_COUNTS: Counts = new Map();

/** The part of a target's key by which its count is read, and the rest. */
function split({ countedBy, target: columns }: Association, target: string): [start: string, rest: string] {
  const parts = partsOf(target);
  return [parts.splice(0, countedBy ?? columns.length).join(':'), parts.join(':')];
}

const loaderOf = oncePer((association: Association) => {
  const { tables, target, countedBy } = association;
  const readSlots = byKeys<{ target: string; count: number }>(
    `read-${association.name}-counts`,
    `${keySql(target, 'index')} AS target, count`,
    String(tables.counts),
    typesIn(target.slice(0, countedBy), 'index'),
    'AND count <> 0 OFFSET 0',
  );
  const loader = defineLoader<string, { start: string; counts: Map<string, number> }>({
    async fetch(db, starts) {
      const sums = new Map<string, Map<string, number>>();
      for (const slot of await db.lookUp(readSlots, ...toColumns(starts.map(partsOf)))) {
        const [start, rest] = split(association, slot.target);
        const counts = sums.get(start) ?? new Map<string, number>();
        sums.set(start, counts.set(rest, (counts.get(rest) ?? 0) + slot.count));
      }
      return Array.from(sums, ([start, counts]) => ({ start, counts }));
    },
    keyOf: ({ start }) => start,
  });
  return isKept(association) ? keptInMemory(String(tables.counts), loader) : loader;
});

/** Counts by day have one reader, the owner of an inbox. */
const isKept = ({ tables }: Association): boolean =>
  tables.counts !== undefined && tables.counts !== tables.days;

/** The shared rows that change when links to these targets enter or leave the index. */
export function changesOf(association: Association, targets: string[]): RowName[] {
  const namesFor = (target: string): RowName[] => [
    ...(isKept(association)
      ? [`${association.tables.counts} ${split(association, target)[0]}` as const]
      : []),
    ...(association.sharedRowsOf?.(target) ?? []),
  ];
  return [...new Set(targets.flatMap(namesFor))];
}

/** Lets a live read hear when the index takes a link to the target. */
export const watchTarget = (association: Association, { liveWatch }: Context, target: string): void =>
  liveWatch?.add(String(association.tables.counts), [split(association, target)[0]]);

/** One statement reads the count and the own links' index rows, so each link is counted once, however far the worker has come. */
async function countWithOwnLinks(
  association: Association,
  context: Context,
  own: OwnLinks,
  key: string,
): Promise<number> {
  const { tables, actor, target, counted } = association;
  const links = await ownLinksTo(association, context, own, key);
  const isOfTarget = matchSql(target, 'index');
  // All of the actors belong to one account, so a list of values for each column names exactly them.
  // Adding 0 to the state keeps the planner off the index by time, which would walk all of the target's actors.
  const isOwn = namesIn(actor, 'index').map(
    (column, at) => `${column} = ANY($${target.length + at + 1}::bigint[])`,
  );
  const text = `SELECT (SELECT coalesce(sum(count), 0) FROM ${tables.counts} WHERE ${isOfTarget})::int
    - (SELECT count(*) FROM ${tables.index} WHERE ${isOfTarget} AND ${isOwn.join(' AND ')} AND state + 0 = ${counted})::int AS others`;
  const [row] = await context.platform.db.query<{ others: number }>(
    { name: `count-${association.name}-of-others`, text },
    ...partsOf(key),
    ...actor.map((_column, at) => links.map((link) => partsOf(link.actor)[at])),
  );
  return Math.max(0, row?.others ?? 0) + links.filter(({ state }) => state === counted).length;
}

/** For each of `starts`, the counts of the targets whose keys start with it. The links of `ownerId` count as they are now. */
export async function loadCounts(
  association: Association,
  context: Context,
  starts: string[],
  ownerId: bigint | null = null,
): Promise<Counts[]> {
  const own = await loadOwnLinks(association, context, ownerId);
  const counts = (await loaderOf(association).many(context, starts)).map((row) => row?.counts ?? NO_COUNTS);
  if (own.size === 0) return counts;
  const copies = new Map<string, Map<string, number>>();
  const recount = async (target: string): Promise<void> => {
    const [start, rest] = split(association, target);
    if (!starts.includes(start)) return;
    const copy = copies.get(start) ?? new Map(counts[starts.indexOf(start)]);
    copies.set(start, copy);
    copy.set(rest, await countWithOwnLinks(association, context, own, target));
  };
  await Promise.all([...own.keys()].map(recount));
  return counts.map((shared, at) => copies.get(starts[at] as string) ?? shared);
}

/** A target with no row counts 0, and so does one whose count has drifted below that. */
export const countIn = (counts: Counts | null | undefined, rest = ''): number =>
  Math.max(0, counts?.get(rest) ?? 0);

export async function loadCount(association: Association, context: Context, target: string): Promise<number> {
  const [start, rest] = split(association, target);
  return countIn((await loadCounts(association, context, [start]))[0], rest);
}
