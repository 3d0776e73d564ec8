// Every count of an association is read here, for a page, a profile or a ranking alike.
import type { Context } from '../graphql/context.ts';
import { defineRowsLoader } from '../graphql/loader.ts';
import { byKeys } from '../postgres/statement.ts';
import { oncePer } from '../process/once-per.ts';
import { keySql, matchSql, namesIn, partsOf, typesIn, type Association } from './association.ts';
import { loadOwnLinks, ownLinksTo, type OwnLinks } from './own-links.ts';

/** For each number of a target's first columns, a loader by those. */
const loadersOf = oncePer(({ name, tables, target }: Association) =>
  target.map((_column, last) =>
    defineRowsLoader(
      byKeys<{ target: string; count: number }>(
        `read-${name}-counts-${last}`,
        `${keySql(target, 'index')} AS target, count`,
        String(tables.counts),
        typesIn(target.slice(0, last + 1), 'index'),
        'OFFSET 0',
      ),
      (row) => partsOf(row.target).slice(0, last + 1),
    ),
  ),
);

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

/**
 * Counts the actors of every target whose key starts with one of `starts`, which have the same number of parts. The links
 * of `ownerId` count as they are now. A target with no row counts 0, and so does one whose count has drifted below that.
 */
export async function loadCounts(
  association: Association,
  context: Context,
  starts: string[],
  ownerId: bigint | null = null,
): Promise<(target: string) => number> {
  const own = await loadOwnLinks(association, context, ownerId);
  const keys = starts.map(partsOf);
  const length = keys[0]?.length ?? 1;
  const counts = new Map<string, number>();
  for (const slots of new Set(await loadersOf(association)[length - 1]?.many(context, keys)))
    for (const { target, count } of slots ?? []) counts.set(target, (counts.get(target) ?? 0) + count);
  const touched = [...own.keys()].filter((target) =>
    starts.includes(partsOf(target).slice(0, length).join(':')),
  );
  await Promise.all(
    touched.map(async (target) =>
      counts.set(target, await countWithOwnLinks(association, context, own, target)),
    ),
  );
  return (target) => Math.max(0, counts.get(target) ?? 0);
}

export const loadCount = async (
  association: Association,
  context: Context,
  target: string,
): Promise<number> => (await loadCounts(association, context, [target]))(target);
