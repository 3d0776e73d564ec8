// The index lags behind the forward table, but an account must see its own links at once. Those that the index may lack
// are named by the account's events in the outbox, so a request reads those first, and the index afterwards.
import { namesOf, type Event } from '../events/event.ts';
import { perRequestByKey, type Context } from '../graphql/context.ts';
import { oncePer } from '../process/once-per.ts';
import { ofOneAccount } from '../postgres/statement.ts';
import { together } from '../postgres/together.ts';
import { keyOfLink, linkLoadersOf } from './links.ts';
import { linkIn, matchSql, namesIn, partsOf, type Association, type Link } from './association.ts';

/** With more unfinished events than this, an account's oldest changes show only once they are indexed. */
const MOST_EVENTS = 500;

const readEvents = together<Pick<Event, 'kind' | 'userId' | 'data'>>(
  ofOneAccount(
    'read-own-events',
    `SELECT kind, user_id AS "userId", payload AS data FROM outbox WHERE user_id = $1 ORDER BY id DESC LIMIT ${MOST_EVENTS}`,
  ),
  ['bigint'],
  { mostCalls: 100, isShort: true },
);

const eventsOnce = perRequestByKey<bigint, ReturnType<typeof readEvents>>();

/** For each target, by actor, the links whose events are unfinished. */
export type OwnLinks = Map<string, Map<string, Link>>;

const NO_LINKS = Promise.resolve<OwnLinks>(new Map());

const linksOnceOf = oncePer((_association: Association) => perRequestByKey<bigint, Promise<OwnLinks>>());

/** The account's links that the index may not have yet. Read the index or the counts only after this has answered. */
export function loadOwnLinks(
  association: Association,
  context: Context,
  userId: bigint | null,
): Promise<OwnLinks> {
  if (userId === null) return NO_LINKS;
  return linksOnceOf(association)(context, userId, async () => {
    const kinds = namesOf(association.changes);
    const own: OwnLinks = new Map();
    for (const event of await eventsOnce(context, userId, () => readEvents(context.platform.db, userId))) {
      const link = kinds.includes(event.kind) && linkIn(association, event);
      if (link) own.set(link.target, (own.get(link.target) ?? new Map<string, Link>()).set(link.actor, link));
    }
    return own;
  });
}

/** The forward table's rows for the own links to one target. */
export async function ownLinksTo(
  association: Association,
  context: Context,
  own: OwnLinks,
  target: string,
): Promise<Link[]> {
  const { forward } = linkLoadersOf(association);
  const links = [...(own.get(target)?.values() ?? [])];
  return (await Promise.all(links.map((link) => forward(context, keyOfLink(link))))).filter(
    (link) => link !== null,
  );
}

/**
 * The count of a target to which the account has own links. One statement reads the count and those links' index rows,
 * so each is counted once, however far the worker has come.
 */
export async function countWithOwnLinks(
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
