// Reads from events who has done what to whom.
import { dayOf, type Event, type EventKind, type Payload, type Traced } from '@fanline/platform';
import { keyInText, markIndexed, postCreated, postUpdated, REPOST, type PostChange } from '@fanline/posts';
import { followIndexed, followStarted, REQUESTED } from '@fanline/users';
import type { ItemType, Topic } from './topic.ts';

/** Something that an actor has done, for the inbox of `ownerId`. */
export interface Deed extends Topic, Traced {
  ownerId: bigint;
  actorId: bigint;
  at: Date;
  /** It gets its item, but that does not ring. */
  isQuiet?: boolean;
}

type Reader = [EventKind, (event: Event) => Deed[]];

const on = <Data extends Payload>(kind: EventKind<Data>, read: (event: Event<Data>) => Deed[]): Reader => [
  kind,
  read as Reader[1],
];

/** A post gives one person one item: the first of these that fits. Its writer has left the other two out of `mentioned`. */
function deedsOfPost({ userId, data, createdAt }: Event<PostChange>, isNew: boolean): Deed[] {
  const [parent, quoted] = [data.parent, data.quote].map((key) =>
    isNew && key ? keyInText(key).authorId : undefined,
  );
  const named: [ItemType, bigint | undefined][] = [
    ['REPLIED', parent],
    ['QUOTED', quoted === parent ? undefined : quoted],
    ...(data.mentioned?.split(',') ?? []).map((id): [ItemType, bigint] => ['MENTIONED', BigInt(id)]),
  ];
  return named.flatMap(([type, ownerId]) =>
    ownerId === undefined
      ? []
      : {
          type,
          accountId: userId,
          postId: BigInt(data.post),
          day: null,
          ownerId,
          actorId: userId,
          at: createdAt,
        },
  );
}

// A group's actors are read from an index, so its deeds come from the events which say that the index has them.
const READERS = new Map([
  on(followIndexed, ({ userId: ownerId, data: { follower, state, sinceMs, before } }) => {
    if (sinceMs === undefined) return [];
    const deed = { ownerId, actorId: BigInt(follower), at: new Date(sinceMs), postId: null };
    if (state === REQUESTED)
      return [{ ...deed, type: 'FOLLOW_REQUESTED', accountId: deed.actorId, day: null }];
    // The owner has accepted that follower, and needs no telling.
    return [
      { ...deed, type: 'FOLLOWED', accountId: ownerId, day: dayOf(deed.at), isQuiet: before === REQUESTED },
    ];
  }),
  on(followStarted, ({ userId: ownerId, data, createdAt: at }) => {
    const actorId = BigInt(data.other);
    return data.before === REQUESTED
      ? [{ type: 'REQUEST_ACCEPTED', accountId: actorId, postId: null, day: null, ownerId, actorId, at }]
      : [];
  }),
  on(markIndexed, ({ userId: ownerId, data }) => {
    const [type, at] = [data.kind === REPOST ? 'REPOSTED' : 'REACTED', new Date(data.sinceMs)] as const;
    const topic = { type, accountId: ownerId, postId: BigInt(data.post), day: dayOf(at) };
    return [{ ...topic, ownerId, actorId: BigInt(data.marker), at }];
  }),
  on(postCreated, (event) => (event.data.backdated ? [] : deedsOfPost(event, true))),
  on(postUpdated, (event) => deedsOfPost(event, false)),
]);

export const KINDS_WITH_DEEDS: EventKind[] = [...READERS.keys()];

const BY_NAME = new Map([...READERS].map(([{ name }, read]) => [name, read]));

export function deedsIn(event: Event): Deed[] {
  const { kind, traceparent } = event;
  const deeds = (BY_NAME.get(kind)?.(event) ?? []).filter(({ ownerId, actorId }) => ownerId !== actorId);
  return traceparent ? deeds.map((deed) => ({ ...deed, traceparent })) : deeds;
}
