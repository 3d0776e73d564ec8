// A grouped item is unread only while it shows an actor who has notified since the read mark.
import { defineRead, isUpgradeFinished, type Context } from '@fanline/platform';
import { isInGroup, MOST_LOOKED_AT, type Actors } from './actors.ts';
import { topicOf } from './key.ts';
import type { Inbox } from './read-marks.ts';
import type { Row } from './rows.ts';
import { findActors } from './rules.ts';
import type { Topic } from './topic.ts';

/** Nearly always, one of this many latest notifiers is among the actors that the item shows. */
const FIRST_LOOK = 5;

/** `migrate --finish` gives this actor the notifications of release 2, which did not record whose they were. */
const UNKNOWN = 0n;

interface Notifier {
  id: bigint;
  number: bigint;
}

const readLatest = defineRead<Notifier>({
  name: 'list-notifiers',
  types: { userId: 'bigint', key: 'text', mark: 'bigint', limit: 'bigint' },
  text: `SELECT actor_id AS id, ring AS number FROM inbox_rings
    WHERE user_id = :userId AND key = :key AND ring > :mark ORDER BY ring DESC LIMIT :limit`,
  ofEach: true,
  mostCalls: 100,
});

/** Those since the read mark, latest first. */
export function readNotifiers(
  { platform }: Context,
  { userId, marks }: Inbox,
  { key }: Row,
  limit = FIRST_LOOK,
): Promise<Notifier[]> {
  const mark = marks.get(topicOf(key).type) ?? 0n;
  return readLatest(platform.db, { userId, key, mark, limit });
}

async function showsAny(
  context: Context,
  ownerId: bigint,
  topic: Topic,
  actors: Actors,
  notifiers: Notifier[],
): Promise<boolean> {
  const ids = notifiers.map(({ id }) => id);
  if (ids.includes(UNKNOWN) || actors.accounts.some(({ id }) => ids.includes(id))) return true;
  if (actors.unfinished.length === 0) return false;
  context.budget.spendRows(ids.length);
  const heard = (
    await findActors(
      context,
      ownerId,
      ids,
      ids.map(() => topic),
    )
  ).filter((account) => account !== null);
  return (await Promise.all(heard.map(({ id }) => isInGroup(context, topic, id)))).includes(true);
}

/** For a row whose number is above its mark, with its first notifiers. Where it cannot tell, the item stays unread. */
export async function isGroupUnread(
  context: Context,
  inbox: Inbox,
  item: Row & { topic: Topic; actors: Actors },
  first: Notifier[],
): Promise<boolean> {
  const isAnyShown = (some: Notifier[]): Promise<boolean> =>
    showsAny(context, inbox.userId, item.topic, item.actors, some);
  if ((first[0]?.number ?? 0n) < item.number || (await isAnyShown(first))) return true;
  if (!(await isUpgradeFinished(context.platform))) return true;
  if (first.length < FIRST_LOOK) return false;
  const all = await readNotifiers(context, inbox, item, MOST_LOOKED_AT + 1);
  return all.length > MOST_LOOKED_AT || isAnyShown(all);
}
