// Turns stored rows into the items that the rules show. Each step is taken for all the rows at once.
import type { Context } from '@fanline/platform';
import type { Account } from '@fanline/users';
import { readGroups, type Actors } from './actors.ts';
import { topicOf } from './key.ts';
import type { Inbox } from './read-marks.ts';
import { isUnread, type Row } from './rows.ts';
import { findActors, openTopics } from './rules.ts';
import type { OpenTopic, Topic } from './topic.ts';

export interface Item extends Row {
  topic: OpenTopic;
  post: OpenTopic['post'];
  actors: Actors;
  isUnread: boolean;
}

/** Null if the item is grouped, or names nobody. */
const onlyActorOf = (topic: Topic): bigint | null =>
  topic.type.group ? null : topic.type.actorOf ? topic.type.actorOf(topic) : topic.accountId;

export interface Checked {
  items: Item[];
  hiddenItems: number;
  /** Of grouped items. */
  hiddenActors: number;
}

/** An item for each row that the rules show. A grouped one has at least `actorsWanted` of its actors, if it has that many. */
export async function toItems(
  context: Context,
  inbox: Inbox,
  rows: Row[],
  actorsWanted: number,
): Promise<Checked> {
  const { userId } = inbox;
  const all = rows.map((row) => {
    const topic = topicOf(row.key);
    return { row, topic, actorId: onlyActorOf(topic) };
  });
  // Actors come first, since one account can be behind thousands of items, whose posts then need no loading.
  const actorIds = [...new Set(all.map(({ actorId }) => actorId))].filter((id) => id !== null);
  const heard = new Map<bigint | null, Account[]>([[null, []]]);
  for (const account of await findActors(context, userId, actorIds))
    if (account) heard.set(account.id, [account]);
  const ofHeard = all.filter(({ actorId }) => heard.has(actorId));

  const topics = await openTopics(
    context,
    userId,
    ofHeard.map(({ topic }) => topic),
  );
  const grouped = topics.filter((topic) => topic?.type.group) as Topic[];
  const ofGroups = await readGroups(context, userId, grouped, actorsWanted);
  const groups = ofGroups.actors.values();

  const items: Item[] = [];
  for (const [at, { row, actorId }] of ofHeard.entries()) {
    const topic = topics[at];
    if (!topic) continue;
    const { group } = topic.type;
    const actors = group
      ? (groups.next().value as Actors)
      : { accounts: heard.get(actorId) ?? [], unfinished: [] };
    if (group && actors.accounts.length === 0) continue;
    items.push({ topic, post: topic.post, actors, isUnread: isUnread(inbox, row, topic), ...row });
  }
  return { items, hiddenItems: rows.length - items.length, hiddenActors: ofGroups.hidden };
}
