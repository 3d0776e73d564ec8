// The index lags behind the forward table, but an account must see its own links at once. Those that the index may lack
// are named by the account's events in the outbox, so a request reads those first, and the index afterwards.
import { namesOf, type Event } from '../events/event.ts';
import { perRequestByKey, type Context } from '../graphql/context.ts';
import { catchUp } from '../memory/shared-rows.ts';
import { oncePer } from '../process/once-per.ts';
import { defineOwnRead } from '../postgres/own-reads.ts';
import { keyOfLink, linkLoadersOf } from './links.ts';
import { linksIn, type Association, type Link } from './association.ts';

/** With more unfinished events than this, an account's oldest changes show only once they are indexed. */
const MOST_EVENTS = 500;

type OwnEvent = Pick<Event, 'kind' | 'data'>;

const readEvents = defineOwnRead<OwnEvent[]>({
  name: 'read-own-events',
  types: { userId: 'bigint' },
  text: `SELECT json_agg(event) FROM (SELECT kind, payload AS data FROM outbox WHERE user_id = :userId ORDER BY id DESC LIMIT ${MOST_EVENTS}) AS event`,
});

const eventsOnce = perRequestByKey<bigint, Promise<OwnEvent[]>>();

/**
 * An event may have been finished since the query read the journal, and a count in memory would then lack its link. So the
 * journal is read again: in the same statement if that can be, and otherwise afterwards.
 */
export const loadOwnEvents = (context: Context, userId: bigint): Promise<OwnEvent[]> =>
  eventsOnce(context, userId, async () => {
    const { db } = context.platform;
    const reading = readEvents(db, { userId });
    const catchingUp =
      db.isPlain && db === db.primary ? catchUp(context) : reading.then(() => catchUp(context));
    return (await Promise.all([reading, catchingUp]))[0] ?? [];
  });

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
    for (const { kind, data } of await loadOwnEvents(context, userId))
      for (const link of kinds.includes(kind) ? linksIn(association, { kind, userId, data }) : [])
        own.set(link.target, (own.get(link.target) ?? new Map<string, Link>()).set(link.actor, link));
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
