// Says which change an event of the outbox tells of.
import {
  partsOf,
  type Event,
  type EventKind,
  type LinkChange,
  type Payload,
  type Traced,
} from '@fanline/platform';
import * as posts from '@fanline/posts';
import * as users from '@fanline/users';
import { inboxAdded } from '../inbox/events.ts';
import { topicOf } from '../inbox/key.ts';
import { postOf } from '../inbox/topic.ts';
import { importFinished } from './events.ts';

/** All of a logged event that its outbox row gives. */
export interface Change extends Traced {
  type: string;
  occurredAt: Date;
  version: number | string;
  userId: bigint | null;
  targetId?: bigint;
  post?: posts.PostKey | null;
  /** Left out if the post's row must tell it. */
  postClientId?: string | null;
  detail?: string;
  staff?: string;
}

type Reader = (event: Event) => Pick<Change, 'version'> & Partial<Change>;

const on = <Data extends Payload>(
  kinds: EventKind<Data>[],
  read: (event: Event<Data>) => ReturnType<Reader>,
): [EventKind, Reader][] => kinds.map((kind) => [kind, read as Reader]);

function ofMark({ data }: Event<LinkChange>): ReturnType<Reader> {
  const post = posts.keyInText(data.other);
  return { version: data.version, targetId: post.authorId, post };
}

const ofPair = ({ data }: Event<{ other: string; version: number }>): ReturnType<Reader> => ({
  version: data.version,
  targetId: BigInt(data.other),
});

const READERS = [
  ...on(
    [
      users.accountCreated,
      users.accountUpdated,
      users.accountSuspended,
      users.accountRestored,
      users.accountDeleted,
    ],
    ({ data }) => ({ version: data.version, staff: data.staff }),
  ),
  ...on([users.followRequested, users.followStarted, users.followEnded], ofPair),
  ...on([users.blockStarted, users.blockEnded], ofPair),
  ...on([posts.postCreated, posts.postUpdated, posts.postDeleted], ({ userId, data }) => ({
    version: data.version ?? 1,
    targetId: data.parent ? posts.keyInText(data.parent).authorId : undefined,
    post: { authorId: userId, id: BigInt(data.post) },
    postClientId: data.clientId,
    staff: data.staff,
  })),
  ...on<LinkChange>([posts.repostCreated, posts.repostDeleted], ofMark),
  ...on([posts.reactionAdded, posts.reactionRemoved], (event) => ({
    ...ofMark(event),
    detail: partsOf(event.data.other)[2],
  })),
  ...on([inboxAdded], ({ data }) => {
    const topic = topicOf(data.key);
    const targetId = data.actor ? BigInt(data.actor) : undefined;
    return { version: data.ring, targetId, post: postOf(topic), detail: topic.type.name };
  }),
  ...on([importFinished], ({ createdAt }) => ({ version: createdAt.getTime(), userId: null })),
];

/** The types of the log are the names of these kinds. */
export const TYPES: string[] = READERS.map(([{ name }]) => name);

export const LOGGED_KINDS: EventKind[] = READERS.map(([kind]) => kind);

const BY_NAME = new Map(READERS.map(([{ name }, read]) => [name, read]));

export function changeIn(event: Event): Change {
  const read = BY_NAME.get(event.kind) as Reader;
  return {
    type: event.kind,
    occurredAt: event.createdAt,
    userId: event.userId,
    traceparent: event.traceparent,
    ...read(event),
  };
}
