import { badInput, jsonIn } from '@fanline/platform';
import { ofCaller } from '@fanline/users';
import type { InboxItemType, Resolvers } from '../generated/resolvers.ts';
import { countActors } from './actors.ts';
import { notify } from './app/notify.ts';
import { publicItemId } from './key.ts';
import { listenToCount } from './live.ts';
import { decisionOf, targetOf } from './moderation.ts';
import { listen } from './notices.ts';
import { markRead, type MarkedInbox } from './read-marks.ts';
import { listSettings, updateSettings } from './preferences-change.ts';
import { countUnread, findEdge, listInbox, MOST_ACTORS, type ItemEdge } from './read.ts';
import { kindOf } from './topic.ts';

export const resolvers: Resolvers = {
  Query: {
    inbox: ofCaller(listInbox),
    inboxEdge: ofCaller(findEdge),
    unreadInboxCount: ofCaller(countUnread),
    inboxSettings: ofCaller(listSettings),
  },
  Mutation: {
    markInboxRead: async (_root, { upTo }, context) => ({ userId: await markRead(context, upTo) }),
    notify: async (_root, { input }, context) => ({ accepted: await notify(context, input) }),
    updateInboxSettings: async (_root, { settings }, context) => ({
      inboxSettings: await updateSettings(context, settings),
    }),
  },
  Subscription: {
    inboxItemAdded: { subscribe: ofCaller(listen), resolve: (edge: ItemEdge) => edge },
    inboxChanged: { subscribe: ofCaller(listenToCount), resolve: (state: MarkedInbox) => state },
  },
  // It cannot be null, so stopping it would leave out the mutations that follow.
  InboxState: {
    unreadInboxCount: ({ userId, count }, _args, context) =>
      count ?? context.budget.meter.withoutStopping(() => countUnread(context, userId)),
  },
  InboxItem: {
    id: ({ topic, key }) => publicItemId(topic.ownerId, key),
    type: ({ topic }) => topic.type.name as InboxItemType,
    kind: ({ topic }) => kindOf(topic),
    data: jsonIn('data'),
    space: ({ topic }) => topic.access?.space ?? null,
    targetId: ({ topic }) => targetOf(topic)?.targetId ?? null,
    decision: ({ topic }, _args, context) => decisionOf(context, topic),
    actors({ actors }, args) {
      const first = args.first ?? 3;
      if (first < 1 || first > MOST_ACTORS) throw badInput('first', `must be from 1 to ${MOST_ACTORS}`);
      return actors.accounts.slice(0, first);
    },
    actorCount: ({ actors }, _args, context) => countActors(context, actors),
  },
};
