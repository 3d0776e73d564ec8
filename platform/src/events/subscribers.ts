import { namesOf, type EventKind, type Subscriber } from './event.ts';

/** For each stored name of a kind, the subscribers that take it. A name that is missing belongs to a later release. */
export type SubscribersByKind = Map<string, Subscriber[]>;

export function subscribersByKind(kinds: EventKind[], subscribers: Subscriber[]): SubscribersByKind {
  const byKind: SubscribersByKind = new Map(namesOf(kinds).map((name) => [name, []]));
  for (const subscriber of subscribers) {
    if (subscribers.find(({ name }) => name === subscriber.name) !== subscriber)
      throw new Error(`Two subscribers are named ${subscriber.name}`);
    for (const name of namesOf(subscriber.kinds)) {
      const others = byKind.get(name);
      if (!others) throw new Error(`${subscriber.name} takes ${name}, which no feature lists in its events`);
      others.push(subscriber);
    }
  }
  return byKind;
}
