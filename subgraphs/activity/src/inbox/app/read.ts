// Reads APP items. Each action of one has its own actor, post and space, and the item is made of those that the rules show.
import { defineRead, MAX_ID, type Context } from '@fanline/platform';
import { FOLLOWING, type Account } from '@fanline/users';
import { MOST_LOOKED_AT } from '../actors.ts';
import type { Item } from '../item.ts';
import { topicOf } from '../key.ts';
import { loadSettings, preferenceFor, type Setting } from '../preferences.ts';
import type { Inbox } from '../read-marks.ts';
import type { Row } from '../rows.ts';
import { findActors, openTopics } from '../rules.ts';
import type { OpenTopic, Topic } from '../topic.ts';
import { APP } from '../types.ts';

interface Stored {
  number: bigint;
  hasNotified: boolean;
  actorId: bigint | null;
  authorId: bigint | null;
  postId: bigint | null;
  spaceId: bigint | null;
  data: string | null;
  /** That of the whole item, if it is grouped. */
  actorCount: number | null;
}

const readActions = defineRead<Stored>({
  name: 'list-app-actions',
  types: { userId: 'bigint', key: 'text', below: 'bigint', limit: 'bigint', isOfFollowed: 'boolean' },
  text: `SELECT ring AS number, has_notified AS "hasNotified", actor_id AS "actorId", author_id AS "authorId", post_id AS "postId",
      space_id AS "spaceId", data, (SELECT actor_count FROM inbox_items WHERE user_id = :userId AND key = :key) AS "actorCount"
    FROM inbox_app_actions WHERE user_id = :userId AND key = :key AND num_nulls(ring) = 0 AND ring < :below
      AND (NOT :isOfFollowed OR actor_id IS NULL OR (SELECT state FROM relationships WHERE user_id = :userId AND other_id = actor_id) = ${FOLLOWING})
    ORDER BY ring DESC LIMIT :limit`,
  ofEach: true,
  mostCalls: 100,
});

/** A search of one item's actions, latest first. */
interface Scan {
  row: Row;
  topic: Topic;
  /** It passes over the actions of accounts that the owner does not follow, so the item's own count of actors is of no use. */
  isOfFollowed: boolean;
  /** The number of the last action that it has read; 0 at their end. */
  below: bigint;
  lookedAt: number;
  hidden: number;
  latest?: { topic: OpenTopic; data: string | null };
  accounts: Map<bigint, Account>;
  /** The actors that it has met, shown or not, and how many the item has. */
  met: Set<bigint>;
  actorCount: number;
  /** The number of the latest notification that shows; 0 if it has found none. */
  notified: bigint;
}

const scanOf = (settings: Setting[] | null, row: Row, topic = topicOf(row.key)): Scan => ({
  row,
  topic,
  isOfFollowed: preferenceFor(settings, topic).from === 'FOLLOWED',
  below: MAX_ID,
  lookedAt: 0,
  hidden: 0,
  accounts: new Map(),
  met: new Set(),
  actorCount: 0,
  notified: 0n,
});

const topicOfAction = (item: Topic, { authorId, postId, spaceId }: Stored): Topic => ({
  spaceId: spaceId ?? undefined,
  ...item,
  accountId: authorId ?? 0n,
  postId: postId ?? undefined,
});

/** Takes each scan one batch further. All of them share each round trip. */
async function advance(context: Context, ownerId: bigint, scans: Scan[], wanted: number): Promise<void> {
  const batches = await Promise.all(
    scans.map(async (scan) => {
      const { row, topic, below, lookedAt, isOfFollowed } = scan;
      const limit = Math.min(wanted + 3 * lookedAt, MOST_LOOKED_AT - lookedAt);
      const actions = await readActions(context.platform.db, {
        userId: ownerId,
        key: row.key,
        below,
        limit,
        isOfFollowed,
      });
      if (lookedAt > 0) context.budget.spendRows(actions.length);
      scan.below = (topic.day === undefined ? undefined : actions[limit - 1]?.number) ?? 0n;
      scan.lookedAt += limit;
      return actions.map((action) => ({ scan, action, topic: topicOfAction(topic, action) }));
    }),
  );
  const all = batches.flat();
  const named = all.filter(({ action }) => action.actorId !== null);
  const [opened, accounts] = await Promise.all([
    openTopics(
      context,
      ownerId,
      all.map(({ topic }) => topic),
    ),
    findActors(
      context,
      ownerId,
      named.map(({ action }) => action.actorId as bigint),
      named.map(({ topic }) => topic),
    ),
  ]);
  const actors = accounts.values();
  for (const [at, { scan, action }] of all.entries()) {
    const [topic, actor] = [opened[at], action.actorId === null ? undefined : actors.next().value];
    scan.actorCount = action.actorCount ?? 0;
    if (action.actorId !== null) scan.met.add(action.actorId);
    if (!topic || actor === null) {
      scan.hidden++;
      continue;
    }
    scan.latest ??= { topic, data: action.data };
    if (actor) scan.accounts.set(actor.id, actor);
    if (action.hasNotified) scan.notified ||= action.number;
  }
}

/** The items of the rows that have an action to show, and how many actions of grouped ones are left out. */
export async function readAppItems(
  context: Context,
  inbox: Inbox,
  rows: Row[],
  actorsWanted: number,
): Promise<{ items: Map<Row, Item>; hidden: number }> {
  const mark = inbox.marks.get(APP) ?? 0n;
  const mayBeUnread = ({ row, notified, below }: Scan): boolean =>
    row.number > mark && (notified || below - 1n) > mark;
  const isSettled = (scan: Scan): boolean =>
    scan.latest !== undefined &&
    !(scan.isOfFollowed && actorsWanted > 1) &&
    scan.accounts.size >= Math.min(actorsWanted, scan.actorCount) &&
    (scan.notified > 0n || !mayBeUnread(scan));
  const settings = await loadSettings(context, inbox.userId);
  const all = rows.map((row) => scanOf(settings, row));
  for (let scans = all; scans.length > 0;) {
    await advance(context, inbox.userId, scans, actorsWanted);
    scans = scans.filter((scan) => scan.below > 0n && scan.lookedAt < MOST_LOOKED_AT && !isSettled(scan));
  }
  const items = new Map<Row, Item>();
  for (const scan of all) {
    const { row, latest, accounts, below, met, actorCount } = scan;
    if (!latest) continue;
    const unseen = below > 0n && !scan.isOfFollowed ? Math.max(0, actorCount - met.size) : 0;
    const actors = { accounts: [...accounts.values()], unfinished: [], unseen };
    items.set(row, { post: latest.topic.post, actors, isUnread: mayBeUnread(scan), ...latest, ...row });
  }
  return {
    items,
    hidden: all.reduce((sum, { topic, hidden }) => sum + (topic.day === undefined ? 0 : hidden), 0),
  };
}

/** The action of an item that has this number, if the rules show it. */
export async function findAppAction(
  context: Context,
  { topic: item, key }: Item,
  number: bigint,
): Promise<{ topic: OpenTopic; data: string | null; actor: Account | null } | null> {
  const { ownerId } = item;
  const [action] = await readActions(context.platform.db, {
    userId: ownerId,
    key,
    below: number + 1n,
    isOfFollowed: false,
    limit: 1,
  });
  if (action?.number !== number) return null;
  const [[topic], [actor]] = await Promise.all([
    openTopics(context, ownerId, [topicOfAction(topicOf(key), action)]),
    findActors(context, ownerId, action.actorId === null ? [] : [action.actorId], [item]),
  ]);
  return topic && actor !== null ? { topic, data: action.data, actor: actor ?? null } : null;
}
