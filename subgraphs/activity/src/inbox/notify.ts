// Every action is stored, since the rules run when an inbox is read. It also notifies the owner if the inbox shows it now,
// and only once for each actor. A notification makes the item unread, moves it up, and emits `inbox.added`.
import { backgroundContext, isUpgradeFinished } from '@fanline/platform';
import type { Context, Deferral, Event, Lane, Platform, Subscriber } from '@fanline/platform';
import { loadAccount } from '@fanline/users';
import { isInGroup } from './actors.ts';
import { inboxAdded } from './events.ts';
import { keyOf, numberOf } from './key.ts';
import { oldestKept } from './rows.ts';
import { findActors, openTopic } from './rules.ts';
import { store, type Checked } from './store.ts';
import type { Action } from './topic.ts';
import { ITEM_TYPES } from './types.ts';

const ACTIONS_IN_A_TRANSACTION = 500;
/** An event with more actions than this goes on in the sweep lane, so that it delays no other. */
const FIRST_PORTION = 10;
/** The later portions of one batch together. Other sweeps wait for that long. */
const ACTIONS_IN_A_SWEEP = 500;

export async function isShown(context: Context, action: Action): Promise<boolean> {
  const { ownerId, actorId, type } = action;
  const [topic, [actor], isActor] = await Promise.all([
    openTopic(context, ownerId, action),
    actorId === null ? [] : findActors(context, ownerId, [actorId], [action]),
    actorId === null || !type.group || isInGroup(context, action, actorId),
    // `findActors` would load this in a round trip of its own.
    actorId === null || loadAccount(context, actorId),
  ]);
  return topic !== null && actor !== null && isActor;
}

const check = async (context: Context, action: Action): Promise<Checked> => ({
  key: keyOf(action),
  mayNotify: !action.isQuiet && (await isShown(context, action)),
  ...action,
});

async function storeActions(platform: Platform, all: Action[], lane: Lane): Promise<void> {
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
    await store(platform, await Promise.all(some.map((action) => check(context, action))), lane);
  }
}

const SOURCES = ITEM_TYPES.flatMap((type) => type.from.map((source) => ({ type, source })));

/** Several types may read one event, so its position has that of each type which has more to give. Null at first. */
const positionsIn = ({ position }: Event): Map<string, string> | null =>
  position === null ? null : new Map(position.split(' ').map((each) => each.split('=') as [string, string]));

export const fillInboxes: Subscriber = {
  name: 'fill-inboxes',
  kinds: [...new Set(SOURCES.map(({ source }) => source.kind))],
  async handle(platform, events) {
    const context = backgroundContext(platform, 'inbox');
    const share = Math.max(FIRST_PORTION, Math.floor(ACTIONS_IN_A_SWEEP / events.length));
    const deferrals: Deferral[] = [];
    async function actionsIn(event: Event): Promise<Action[]> {
      const limit = event.lane === 'sweep' ? share : FIRST_PORTION;
      const sources = SOURCES.filter(({ source }) => source.kind.name === event.kind);
      const positions = positionsIn(event);
      const portions = await Promise.all(
        sources.map(async ({ type, source }) => {
          const position = positions ? positions.get(type.name) : null;
          const read =
            position === undefined ? [] : await source.read({ ...event, position }, context, limit);
          return { type, ...(Array.isArray(read) ? { actions: read, next: null } : read) };
        }),
      );
      const unfinished = portions.flatMap(({ type, next }) => (next === null ? [] : `${type.name}=${next}`));
      if (unfinished.length > 0) deferrals.push({ event, lane: 'sweep', position: unfinished.join(' ') });
      return portions.flatMap(({ type, actions }) =>
        actions.map((action) => ({ type, traceparent: event.traceparent, ...action })),
      );
    }
    // A sweep's notifications stay in its lane, ahead of its next portion. So they neither pile up nor delay the graph lane.
    const lane = events.every((event) => event.lane === 'sweep') ? 'sweep' : inboxAdded.lane;
    await storeActions(platform, (await Promise.all(events.map(actionsIn))).flat(), lane);
    return deferrals;
  },
};
