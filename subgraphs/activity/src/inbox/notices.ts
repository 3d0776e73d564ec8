// Hands each notification to the listeners of its inbox, in whichever process they are.
import {
  Budget,
  defineBroadcast,
  filterMap,
  Mailbox,
  missedNotices,
  oncePer,
  orMissedNotices,
} from '@fanline/platform';
import type { Context, Platform, Subscriber } from '@fanline/platform';
import { requireAccount } from '@fanline/users';
import { Gauge } from 'prom-client';
import { inboxAdded, type Notification } from './events.ts';
import { publicItemId } from './key.ts';
import { findEdge, type ItemEdge } from './read.ts';

const broadcast = defineBroadcast('inbox');

export const announceItems: Subscriber<Notification> = {
  name: 'announce-rings',
  kinds: [inboxAdded],
  handle: () => Promise.resolve(),
  afterFinish: (platform, events) =>
    broadcast.send(platform, [...new Set(events.map(({ userId, data }) => publicItemId(userId, data.key)))]),
};

interface Listener {
  mailbox: Mailbox<string>;
  /** The ids in the mailbox. An item that notifies again while it waits there needs no second notice. */
  waiting: Set<string>;
}

/** The listeners in this process, by the id of their account. */
export const listenersOf = oncePer((platform: Platform) => {
  const byOwner = new Map<string, Set<Listener>>();
  const gauge = new Gauge({
    name: 'fanline_inbox_listeners',
    help: 'Subscriptions that wait for inbox items.',
    registers: [platform.metrics],
  });
  broadcast.listen(platform, (ids, isAfterGap) => {
    for (const listeners of isAfterGap ? byOwner.values() : [])
      for (const { mailbox } of listeners) mailbox.close(missedNotices());
    for (const id of ids) {
      for (const { mailbox, waiting } of byOwner.get(id.slice(1, id.indexOf('_'))) ?? []) {
        if (!waiting.has(id)) mailbox.put(id);
        waiting.add(id);
      }
    }
  });
  return { byOwner, gauge };
});

/** The rules run as an item leaves the mailbox, on fresh rows. */
async function edgeNow(subscription: Context, id: string): Promise<ItemEdge | null> {
  const context = { ...subscription, loaded: new Map(), budget: new Budget() };
  try {
    return await findEdge(context, (await requireAccount(context)).id, { id });
  } catch (error) {
    return orMissedNotices(error);
  }
}

export function listen(context: Context, userId: bigint): Promise<AsyncIterableIterator<ItemEdge>> {
  const { byOwner, gauge } = listenersOf(context.platform);
  const listeners = byOwner.get(String(userId)) ?? new Set();
  const listener: Listener = {
    waiting: new Set(),
    mailbox: new Mailbox(() => {
      gauge.dec();
      if (listeners.delete(listener) && listeners.size === 0) byOwner.delete(String(userId));
    }),
  };
  byOwner.set(String(userId), listeners.add(listener));
  gauge.inc();
  return Promise.resolve(
    filterMap(listener.mailbox, (id) => {
      listener.waiting.delete(id);
      return edgeNow(context, id);
    }),
  );
}
