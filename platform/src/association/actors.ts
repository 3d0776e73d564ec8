// Reads a page of a target's actors from the index.
import type { Context } from '../graphql/context.ts';
import type { Source } from '../graphql/walk.ts';
import { readHotPage } from '../graphql/hot-page.ts';
import { defineRead, type Read } from '../postgres/read.ts';
import { keySql, linkSql, namesIn, partsOf, typesIn, type Association, type Link } from './association.ts';
import { DAY_MS, dayOf } from './days.ts';
import { keyOfLink, linkLoadersOf } from './links.ts';
import { loadOwnLinks, ownLinksTo } from './own-links.ts';
import { watchTarget } from './read-counts.ts';

/** A place in a list of actors. */
export interface ActorPosition {
  actor: string;
  since: Date;
}

type Listed = ActorPosition & { state: number | null };

/** Below zero if `a` is older, in the order of the index. Every column of an actor is a number. */
function compare(a: ActorPosition, b: ActorPosition): number {
  const theirs = partsOf(b.actor);
  const differences = partsOf(a.actor).map((part, at) => Number(BigInt(part) - BigInt(theirs[at] ?? 0)));
  return [a.since.getTime() - b.since.getTime(), ...differences].find(Boolean) ?? 0;
}

/**
 * Makes the source of a target's actors in one state, newest first unless `isOldestFirst`. The index may lag, so each row
 * is checked against the forward table before it is given out. The links of `ownerId` are listed even before it has them.
 * A source that `endsWithDay` goes back only to the start of its position's UTC day. One that `isCachedWhenHot` must be given no
 * `ownerId`, since the cache could lack a link of theirs whose event has just been finished. With `among`, it looks up only those actors.
 */
export function defineActorSource(
  association: Association,
  state: number,
  { isOldestFirst = false, endsWithDay = false, isCachedWhenHot = false } = {},
): (context: Context, target: string, ownerId?: bigint | null, among?: bigint[]) => Source<ActorPosition> {
  const { name, tables, actor, target } = association;
  const order = ['since', ...namesIn(actor, 'index')];
  const [isPast, direction] = isOldestFirst ? ['>', 'ASC'] : ['<', 'DESC'];
  const inOrder = (a: ActorPosition, b: ActorPosition): number => (isOldestFirst ? 1 : -1) * compare(a, b);
  const keyColumns = namesIn([...target, ...actor], 'index');
  const isOfTarget = target.map(({ index }) => `${index} = :${index}`).join(' AND ');
  // A row comparison on the index's own columns makes the last page as cheap as the first.
  const definePage = (ending: string, columns: string, from = tables.index): Read<Listed> =>
    defineRead({
      name: `list-${name}-${state}${isOldestFirst ? '-oldest' : ''}${endsWithDay ? '-of-day' : ''}${ending}`,
      types: {
        ...typesIn([...target, ...actor], 'index'),
        since: 'timestamptz',
        dayStart: 'timestamptz',
        limit: 'bigint',
        among: 'bigint[]',
      },
      text: `SELECT ${columns} FROM ${from} AS listed
      WHERE ${isOfTarget} AND state = ${state}
        AND (${order.join()}) ${isPast} (:${order.join(', :')}) ${endsWithDay ? 'AND since >= :dayStart' : ''}
      ORDER BY ${order.map((column) => `${column} ${direction}`).join()} LIMIT :limit`,
      ofEach: true,
      mostCalls: 100,
    });
  const readPage = definePage('', linkSql(association, 'index'));
  const readAmong = definePage(
    '-among',
    linkSql(association, 'index'),
    `(SELECT link.* FROM unnest(:among) AS wanted,
      LATERAL (SELECT * FROM ${tables.index} WHERE ${isOfTarget} AND ${actor[0]?.index} = wanted OFFSET 0) AS link OFFSET 0)`,
  );
  const isOfLink = [...actor, ...target]
    .map(({ forward, index }) => `${forward} = listed.${index}`)
    .join(' AND ');
  const readChecked = definePage(
    '-checked',
    `${keySql(actor, 'index')} AS actor, since, (SELECT state FROM ${tables.forward} WHERE ${isOfLink}) AS state`,
  );
  return (context, key, ownerId, among) => async (after, limit) => {
    watchTarget(association, context, key);
    const own = await loadOwnLinks(association, context, ownerId ?? null);
    const parts = partsOf(`${key}:${after.actor}`);
    // An inbox page reads many days, and so saves a round. Citus cannot join the two tables.
    const isChecked = endsWithDay && !among && context.platform.db.isPlain;
    const read = (): Promise<Listed[]> =>
      (among ? readAmong : isChecked ? readChecked : readPage)(context.platform.db, {
        ...Object.fromEntries(keyColumns.map((column, at) => [column, String(parts[at])])),
        since: after.since,
        dayStart: new Date(dayOf(after.since) * DAY_MS),
        limit,
        among: among ?? [],
      });
    const links = await (isCachedWhenHot
      ? readHotPage(
          context.platform,
          `${name} ${state} ${key} ${after.since.getTime()} ${after.actor} ${limit}`,
          read,
        )
      : read());
    const truths = isChecked
      ? links
      : await linkLoadersOf(association).forward.many(
          context,
          links.map(({ actor: id }) => keyOfLink({ actor: id, target: key })),
        );
    const next = links[limit - 1] ?? null;
    const indexed = links.filter(
      (link, index) => truths[index]?.state === state && !own.get(key)?.has(link.actor),
    );
    if (!own.has(key)) return { candidates: indexed, next };
    const inBatch = (await ownLinksTo(association, context, own, key))
      .filter((link): link is Link & ActorPosition => link.state === state)
      .filter((link) => inOrder(link, after) > 0 && (next === null || inOrder(link, next) <= 0));
    return { candidates: [...indexed, ...inBatch].toSorted(inOrder), next };
  };
}

/** Whether a source that `endsWithDay` gives the link now, among the counted ones of that day. */
export async function isActorOfDay(
  association: Association,
  context: Context,
  link: Pick<Link, 'actor' | 'target'>,
  day: number,
): Promise<boolean> {
  const { index, forward } = linkLoadersOf(association);
  const rows = await Promise.all([index, forward].map((load) => load(context, keyOfLink(link))));
  return rows.every(
    (row) => row?.state === association.counted && row.since !== null && dayOf(row.since) === day,
  );
}
