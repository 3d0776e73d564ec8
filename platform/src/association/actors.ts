// Reads a target's actors from the index, for a page or for a sweep.
import type { Context } from '../graphql/context.ts';
import { defineRowLoader, type Loader } from '../graphql/loader.ts';
import type { Source } from '../graphql/walk.ts';
import { oncePer } from '../once-per.ts';
import type { Platform } from '../platform.ts';
import { byKeys, placeholders, type Statement } from '../postgres/statement.ts';
import { together } from '../postgres/together.ts';
import { SWEEP_BATCH } from '../events/sweep.ts';
import { firstKey, linkSql, matchSql, namesIn, NONE, partsOf, typesIn } from './association.ts';
import type { Association, Link, Side } from './association.ts';

// A batch of a sweep looks at this many rows, so that it is bounded however few of them it must change.
const SWEEP_WINDOW = 40 * SWEEP_BATCH;

/** The values that name a link to its loader. */
export const keyOfLink = ({ actor, target }: Pick<Link, 'actor' | 'target'>): string[] => [
  ...partsOf(actor),
  ...partsOf(target),
];

export const readLinksOf = (association: Association, side: Side): Statement<Link> =>
  byKeys<Link>(
    `read-${association.name}-${side}`,
    linkSql(association, side),
    association.tables[side],
    typesIn([...association.actor, ...association.target], side),
  );

export const linkLoadersOf = oncePer((association: Association): Record<Side, Loader<string[], Link>> => ({
  authority: defineRowLoader(readLinksOf(association, 'authority'), keyOfLink),
  index: defineRowLoader(readLinksOf(association, 'index'), keyOfLink),
}));

/** A place in a list of actors. */
export interface ActorPosition {
  actor: string;
  since: Date;
}

/**
 * Makes the source of a target's actors in one state, newest first. The index may lag, so each row is checked against
 * the authority before it is given out.
 */
export function defineActorSource(
  association: Association,
  state: number,
): (context: Context, target: string) => Source<ActorPosition> {
  const { name, tables, actor, target } = association;
  const order = ['since', ...namesIn(actor, 'index')];
  // A row comparison on the index's own columns makes the last page as cheap as the first.
  const readPage = together<Link & ActorPosition>(
    {
      name: `list-${name}-${state}`,
      text: `SELECT ${linkSql(association, 'index')} FROM ${tables.index}
        WHERE ${matchSql(target, 'index')} AND state = ${state} AND (${order.join()}) < (${placeholders(order.length, target.length + 1)})
        ORDER BY ${order.map((column) => `${column} DESC`).join()} LIMIT $${target.length + order.length + 1}`,
    },
    [...target.map(({ type }) => type), 'timestamptz', ...actor.map(({ type }) => type), 'bigint'],
    100,
  );
  return (context, key) => async (after, limit) => {
    const links = await readPage(
      context.platform.db,
      ...partsOf(key),
      after.since,
      ...partsOf(after.actor),
      limit,
    );
    const truths = await Promise.all(
      links.map((link) => linkLoadersOf(association).authority(context, keyOfLink(link))),
    );
    return {
      candidates: links.filter((_link, index) => truths[index]?.state === state),
      next: links[limit - 1] ?? null,
    };
  };
}

const sweepWindowOf = oncePer((association: Association): Statement<Link> => {
  const { name, tables, actor, target } = association;
  const order = namesIn(actor, 'index').join();
  return {
    name: `sweep-${name}`,
    text: `SELECT ${linkSql(association, 'index')} FROM ${tables.index} WHERE ${matchSql(target, 'index')}
      AND (${order}) > (${placeholders(actor.length, target.length + 1)}) ORDER BY ${order} LIMIT ${SWEEP_WINDOW}`,
  };
});

/** One batch of a sweep step: visits the target's next links in `state`, or in any state but NONE. Returns where to go on. */
export async function sweepActors(
  association: Association,
  { db }: Platform,
  { target, after, state }: { target: string; after: string | null; state?: number },
  visit: (link: Link) => Promise<void>,
): Promise<string | null> {
  const from = after ?? firstKey(association.actor);
  const links = await db.query(sweepWindowOf(association), ...partsOf(target), ...partsOf(from));
  const batch = links
    .filter((link) => (state ? link.state === state : link.state !== NONE))
    .slice(0, SWEEP_BATCH);
  for (const link of batch) await visit(link);
  return (batch[SWEEP_BATCH - 1] ?? links[SWEEP_WINDOW - 1])?.actor ?? null;
}
