// The index lags behind the forward table, but an account must see its own links at once. Those that the index may lack
// are named by the account's events in the outbox, so a request reads those first, and the index afterwards.
import { namesOf, type Event } from '../events/event.ts';
import { perRequestByKey, type Context } from '../graphql/context.ts';
import { catchUp } from '../memory/shared-rows.ts';
import { oncePer } from '../process/once-per.ts';
import { defineRead } from '../postgres/read.ts';
import { keyOfLink, linkLoadersOf } from './links.ts';
import { linkIn, type Association, type Link } from './association.ts';

/** With more unfinished events than this, an account's oldest changes show only once they are indexed. */
const MOST_EVENTS = 500;

const readEvents = defineRead<Pick<Event, 'kind' | 'userId' | 'data'>>({
  name: 'read-own-events',
  types: { userId: 'bigint' },
  text: `SELECT kind, user_id AS "userId", payload AS data FROM outbox WHERE user_id = :userId ORDER BY id DESC LIMIT ${MOST_EVENTS}`,
  ofEach: true,
  mostCalls: 100,
  isShort: true,
});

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
    for (const event of await eventsOnce(context, userId, () =>
      readEvents(context.platform.db, { userId }),
    )) {
      const link = kinds.includes(event.kind) && linkIn(association, event);
      if (link) own.set(link.target, (own.get(link.target) ?? new Map<string, Link>()).set(link.actor, link));
    }
    return own;
  });
}

const caughtUpOnce = perRequestByKey<bigint, Promise<unknown>>();

/**
 * As `loadOwnLinks`, ahead of shared rows. An event may have been finished since the query's read of the journal, and a kept
 * row would then lack its link. So the journal is read again.
 */
export async function loadOwnLinksAhead(
  association: Association,
  context: Context,
  userId: bigint | null,
): Promise<OwnLinks> {
  const own = await loadOwnLinks(association, context, userId);
  if (userId !== null) await caughtUpOnce(context, userId, async () => catchUp(context));
  return own;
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
