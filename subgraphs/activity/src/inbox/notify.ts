// Every action is stored, since the rules run when an inbox is read. It also notifies the owner if the inbox shows it now,
// and only once for each actor. A notification makes the item unread, moves it up, and emits `inbox.added`.
import { backgroundContext, DAY_MS, isUpgradeFinished, valuesOf, write } from '@fanline/platform';
import type { Config, Context, Event, Platform, Subscriber, Transaction } from '@fanline/platform';
import { deletedAmong } from '@fanline/users';
import { isInGroup } from './actors.ts';
import { inboxAdded } from './events.ts';
import { keyOf, numberOf } from './key.ts';
import { oldestKept } from './read.ts';
import { findActor, openTopic } from './rules.ts';
import type { Action } from './topic.ts';
import { ITEM_TYPES } from './types.ts';

const ACTIONS_IN_A_TRANSACTION = 500;
const DAYS_REMEMBERED = 2;

interface Checked extends Action {
  key: string;
  mayNotify: boolean;
}

async function check(context: Context, action: Action): Promise<Checked> {
  const { ownerId, actorId, type } = action;
  const topic = action.isQuiet ? null : await openTopic(context, ownerId, action);
  const ofActor =
    topic && actorId !== null
      ? await Promise.all([
          findActor(context, topic, actorId),
          !type.group || isInGroup(context, topic, actorId),
        ])
      : [];
  return { ...action, key: keyOf(action), mayNotify: topic !== null && ofActor.every(Boolean) };
}

/** Locks the inboxes in one order, and sets a number aside for each action. Returns the number before those, by inbox. */
async function lockInboxes(tx: Transaction, actions: Checked[]): Promise<Map<bigint, bigint>> {
  const counts = new Map<bigint, number>();
  for (const { ownerId } of actions) counts.set(ownerId, (counts.get(ownerId) ?? 0) + 1);
  const rows = [...counts].toSorted(([a], [b]) => (a < b ? -1 : 1));
  const text = `INSERT INTO inboxes (user_id, last_ring) ${valuesOf(rows)}
    ON CONFLICT (user_id) DO UPDATE SET last_ring = inboxes.last_ring + excluded.last_ring RETURNING user_id, last_ring`;
  const locked = await tx.query<{ user_id: bigint; last_ring: bigint }>({ text }, ...rows.flat());
  return new Map(locked.map((row) => [row.user_id, row.last_ring - BigInt(counts.get(row.user_id) ?? 0)]));
}

/** Remembers the actions, and returns those that were not remembered already. So a repeated event or like notifies nobody. */
async function withoutRepeats(tx: Transaction, actions: Checked[], config: Config): Promise<Set<Checked>> {
  const keyIn = ({ ownerId, key, actorId }: Checked): unknown[] => [ownerId, key, actorId ?? 0n];
  const byKey = new Map(actions.map((action) => [keyIn(action).join(), action]));
  const rows = [...byKey.values()].map((action) => [
    ...keyIn(action),
    new Date(Date.now() + (action.type.daysRemembered?.(config) ?? DAYS_REMEMBERED) * DAY_MS),
  ]);
  if (rows.length === 0) return new Set();
  const text = `INSERT INTO inbox_rings (user_id, key, actor_id, kept_until) ${valuesOf(rows)}
    ON CONFLICT DO NOTHING RETURNING user_id, key, actor_id`;
  const added = await tx.query<object>({ text }, ...rows.flat());
  return new Set(added.flatMap((row) => byKey.get(Object.values(row).join()) ?? []));
}

/** The actions are oldest first, so an item's last one that notifies has its highest number and its latest time. */
async function saveItems(tx: Transaction, actions: Checked[], numbers: Map<Checked, bigint>): Promise<void> {
  const deciding = [...actions.toReversed(), ...numbers.keys()].map(
    (action) => [`${action.ownerId} ${action.key}`, action] as const,
  );
  const rows = [...new Map(deciding).values()].map((action) => [
    action.ownerId,
    action.key,
    numberOf(action.type),
    numbers.get(action) ?? 0n,
    action.at,
  ]);
  const text = `INSERT INTO inbox_items (user_id, key, type, ring, updated_at) ${valuesOf(rows)}
    ON CONFLICT (user_id, key) DO UPDATE SET ring = excluded.ring,
      updated_at = greatest(inbox_items.updated_at, excluded.updated_at) WHERE excluded.ring <> 0`;
  await tx.query({ text }, ...rows.flat());
}

function store(platform: Platform, all: Checked[]): Promise<void> {
  return write(platform, async (tx, emit) => {
    const lastNumbers = await lockInboxes(tx, all);
    // An erasure takes the same lock, so either it sees these rows or this sees the deletion.
    const deleted = await deletedAmong(platform, [...lastNumbers.keys()], tx);
    for (const userId of deleted) await tx.prisma.inbox.delete({ where: { userId } });
    const actions = all.filter(({ ownerId }) => !deleted.has(ownerId));
    if (actions.length === 0) return;

    const shown = actions.filter(({ mayNotify }) => mayNotify);
    const notifying = await withoutRepeats(tx, shown, platform.config);
    const numbers = new Map<Checked, bigint>();
    for (const action of shown.filter((it) => notifying.has(it))) {
      const { ownerId, key, actorId } = action;
      const number = (lastNumbers.get(ownerId) ?? 0n) + 1n;
      lastNumbers.set(ownerId, number);
      numbers.set(action, number);
      emit(inboxAdded, ownerId, { key, actor: actorId?.toString(), ring: String(number) }, action);
    }
    await saveItems(tx, actions, numbers);
  });
}

async function storeActions(platform: Platform, all: Action[]): Promise<void> {
  const oldest = oldestKept(platform.config);
  // The previous release would log and audit an item of a type that it does not know wrongly.
  const takesAnyType = await isUpgradeFinished(platform);
  const actions = all
    .filter(({ type }) => takesAnyType || numberOf(type) !== null)
    .filter(({ ownerId, actorId, at }) => ownerId !== actorId && at >= oldest)
    .toSorted((a, b) => a.at.getTime() - b.at.getTime());
  while (actions.length > 0) {
    const context = backgroundContext(platform, 'inbox');
    const some = actions.splice(0, ACTIONS_IN_A_TRANSACTION);
    await store(platform, await Promise.all(some.map((action) => check(context, action))));
  }
}

const SOURCES = ITEM_TYPES.flatMap((type) => type.from.map((source) => ({ type, source })));

const actionsIn = (platform: Platform, event: Event): Promise<Action[]>[] =>
  SOURCES.filter(({ source }) => source.kind.name === event.kind).map(async ({ type, source }) =>
    (await source.read(event, platform)).map((action) => ({
      ...action,
      type,
      traceparent: event.traceparent,
    })),
  );

export const fillInboxes: Subscriber = {
  name: 'fill-inboxes',
  kinds: [...new Set(SOURCES.map(({ source }) => source.kind))],
  handle: async (platform, events) =>
    storeActions(platform, (await Promise.all(events.flatMap((event) => actionsIn(platform, event)))).flat()),
};
