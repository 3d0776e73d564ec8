// The subgraphs, and what their features add up to.
import { activity } from '@fanline/activity';
import { feed } from '@fanline/feed';
import { defineSweep, platformFeature, subscribersByKind } from '@fanline/platform';
import type { Feature, Subgraph, SubscribersByKind, Table, Transfer } from '@fanline/platform';
import { posts } from '@fanline/posts';
import { accountDeleted, users } from '@fanline/users';

/** A subgraph may import only those before it in this list. */
export const SUBGRAPHS: Subgraph[] = [users, posts, feed, activity];

export const FEATURES: Feature[] = [platformFeature, ...SUBGRAPHS.flatMap(({ features }) => features)];

export const TABLES: Record<string, Table> = Object.fromEntries(
  FEATURES.flatMap(({ tables = {} }) => Object.entries(tables)),
);

/** In the order of a whole import. */
export const TRANSFERS: Transfer[] = FEATURES.flatMap(({ transfers = [] }) => transfers);

// Later features build on earlier ones, so their rows go first. That also erases content before a long list of followers.
const eraseAccount = defineSweep(
  'erase-account',
  accountDeleted,
  FEATURES.toReversed().flatMap(({ erasure = [] }) => erasure),
);

export const SUBSCRIBERS: SubscribersByKind = subscribersByKind(
  FEATURES.flatMap(({ events = [] }) => events),
  [eraseAccount, ...FEATURES.flatMap(({ subscribers = [] }) => subscribers)],
);
