// Turns stored rows into the items that the rules show. Each step is taken for all the rows at once.
import type { Context } from '@fanline/platform';
import { loadMutedWords } from '@fanline/posts';
import { readGroups, type Actors } from './actors.ts';
import { readAppItems } from './app/read.ts';
import type { Item } from './item.ts';
import { topicOf } from './key.ts';
import { isGroupUnread, readNotifiers } from './notifiers.ts';
import type { Inbox } from './read-marks.ts';
import { isUnread, type Row } from './rows.ts';
import { findActors, openTopics } from './rules.ts';
import type { OpenTopic, Topic } from './topic.ts';
import { APP } from './types.ts';

export interface Checked {
  items: Item[];
  hiddenItems: number;
  /** Of grouped items. */
  hiddenActors: number;
}

/** The topics that the rules show. */
type Shown = Map<Topic, [OpenTopic, Actors]>;

const actorOf = (topic: Topic): bigint | null =>
  topic.type.actorOf ? topic.type.actorOf(topic) : topic.accountId;

/** Actors come first, since one account can be behind thousands of items, whose posts then need no loading. */
async function addUngrouped(shown: Shown, context: Context, ownerId: bigint, topics: Topic[]): Promise<void> {
  if (topics.length === 0) return;
  const named = topics.filter((topic) => actorOf(topic) !== null);
  // The rules about posts will need the words, and here they share a round trip.
  const [accounts] = await Promise.all([
    findActors(context, ownerId, named.map(actorOf) as bigint[], named),
    loadMutedWords(context, ownerId),
  ]);
  const actors = new Map(named.map((topic, at) => [topic, accounts[at]]));
  const ofHeard = topics.filter((topic) => actors.get(topic) !== null);
  for (const [at, open] of (await openTopics(context, ownerId, ofHeard)).entries()) {
    const actor = actors.get(ofHeard[at] as Topic);
    if (open) shown.set(ofHeard[at] as Topic, [open, { accounts: actor ? [actor] : [], unfinished: [] }]);
  }
}

/** Returns how many actors it has left out. */
async function addGrouped(
  shown: Shown,
  context: Context,
  ownerId: bigint,
  topics: Topic[],
  wanted: number,
): Promise<number> {
  if (topics.length === 0) return 0;
  const opened = await openTopics(context, ownerId, topics);
  const { actors, hidden } = await readGroups(context, ownerId, opened, wanted);
  for (const [at, open] of opened.entries())
    if (open && actors[at]?.accounts.length) shown.set(topics[at] as Topic, [open, actors[at]]);
  return hidden;
}

/** An item for each row that the rules show. A grouped one has at least `actorsWanted` of its actors, if it has that many. */
export async function toItems(
  context: Context,
  inbox: Inbox,
  rows: Row[],
  actorsWanted: number,
): Promise<Checked> {
  const topics = rows.map(({ key, updatedAt }) => topicOf(key, updatedAt));
  const [grouped, ungrouped] = [
    topics.filter(({ type }) => type.group),
    topics.filter(({ type }) => !type.group && type !== APP),
  ];
  const shown: Shown = new Map();
  const appRows = rows.filter((_row, at) => topics[at]?.type === APP);
  const unreadGroups = rows.filter((row, at) => topics[at]?.type.group && isUnread(inbox, row, topics[at]));
  const [notifiers, app, hiddenActors] = await Promise.all([
    Promise.all(
      unreadGroups.map(async (row) => [row.key, await readNotifiers(context, inbox, row)] as const),
    ).then((all) => new Map(all)),
    readAppItems(context, inbox, appRows, actorsWanted),
    addGrouped(shown, context, inbox.userId, grouped, actorsWanted),
    addUngrouped(shown, context, inbox.userId, ungrouped),
  ]);
  const items: Item[] = [];
  for (const [at, row] of rows.entries()) {
    const [topic, actors] = shown.get(topics[at] as Topic) ?? [];
    const ofApp = app.items.get(row);
    if (ofApp) items.push(ofApp);
    else if (topic && actors)
      items.push({
        topic,
        post: topic.post,
        actors,
        data: null,
        isUnread: isUnread(inbox, row, topic),
        ...row,
      });
  }
  await Promise.all(
    items
      .filter(({ key }) => notifiers.has(key))
      .map(async (item) => {
        item.isUnread = await isGroupUnread(context, inbox, item, notifiers.get(item.key) ?? []);
      }),
  );
  return { items, hiddenItems: rows.length - items.length, hiddenActors: hiddenActors + app.hidden };
}
