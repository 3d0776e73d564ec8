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
import { kindOf, postOf, spaceOf } from '../inbox/topic.ts';
import { appealMade, reportMade } from '../moderation/events.ts';
import { requireTarget } from '../moderation/targets.ts';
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
  /** The space that the change is about, unless that is only where its post is. */
  spaceId?: bigint;
  /** Those in which the post, or its thread's root, was placed. Left out if their rows must tell them. */
  placedIn?: bigint[];
  detail?: string;
  staff?: string;
  itemKey?: string;
  /** What the notifications of many inboxes have in common, if they have one cause. */
  campaign?: string;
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

function ofPost({ userId, data }: Event<posts.PostChange>): ReturnType<Reader> {
  return {
    version: data.version ?? 1,
    targetId: data.parent ? posts.keyInText(data.parent).authorId : undefined,
    post: { authorId: userId, id: BigInt(data.post) },
    postClientId: data.clientId,
    placedIn:
      data.parent && data.threadSpaces === undefined
        ? undefined
        : posts.idsIn(data.threadSpaces ?? data.spaces),
    detail: data.held ? 'HELD' : undefined,
    staff: data.staff,
  };
}

/** What a report, a decision or an appeal is about. `accountId` is that account, or the post's author. */
function aboutTarget(target: string): Pick<Change, 'post' | 'spaceId'> & { accountId?: bigint } {
  const { sort, ownerId, post } = requireTarget(target);
  return sort === 'space' ? { spaceId: ownerId } : { accountId: ownerId, post };
}

/** The account that has acted on another's membership or post. */
const otherActorIn = ({ userId, data: { by } }: Event<users.ChangedBy>): bigint | undefined =>
  by && BigInt(by) !== userId ? BigInt(by) : undefined;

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
  ...on([users.spaceCreated, users.spaceUpdated, users.spaceDeleted], ({ userId: spaceId, data }) => ({
    version: data.version,
    userId: data.by ? BigInt(data.by) : null,
    spaceId,
    staff: data.staff,
  })),
  ...on([...users.MEMBERSHIP_EVENTS, users.membershipUpdated], (event) => ({
    version: event.data.version,
    targetId: otherActorIn(event),
    spaceId: BigInt(event.data.other),
    detail: users.ROLES[event.data.role] ?? undefined,
    staff: event.data.staff,
  })),
  ...on(
    [posts.postCreated, posts.postUpdated, posts.postDeleted, posts.postExpired, posts.pollEnded],
    ofPost,
  ),
  ...on([posts.postTakenOut], (event) => ({
    ...ofPost(event),
    targetId: otherActorIn(event),
    spaceId: BigInt(event.data.space),
  })),
  ...on<LinkChange>([posts.repostCreated, posts.repostDeleted], ofMark),
  ...on([posts.reactionAdded, posts.reactionRemoved], (event) => ({
    ...ofMark(event),
    detail: partsOf(event.data.other)[2],
  })),
  ...on([posts.voteAdded, posts.voteRemoved], (event) => ({
    ...ofMark(event),
    detail: posts.optionsIn(String(partsOf(event.data.other)[2])).join(),
  })),
  ...on([reportMade], ({ data }) => {
    const { accountId, ...about } = aboutTarget(data.target);
    return { version: data.round, targetId: accountId, detail: data.reason, ...about };
  }),
  ...on([users.decisionMade], ({ data }) => {
    const { accountId = null, ...about } = aboutTarget(data.target);
    const targetId = data.by ? BigInt(data.by) : undefined;
    return {
      version: data.number,
      userId: accountId,
      targetId,
      detail: data.action,
      staff: data.staff,
      ...about,
    };
  }),
  ...on([appealMade], ({ data }) => ({ version: data.number, ...aboutTarget(data.target) })),
  ...on([inboxAdded], ({ data }) => {
    const topic = topicOf(data.key);
    const targetId = data.actor ? BigInt(data.actor) : undefined;
    // It becomes a push message, and the inbox's owner may not be allowed to know of the post's spaces.
    return {
      version: data.ring,
      targetId,
      post: data.post ? posts.keyInText(data.post) : postOf(topic),
      placedIn: [],
      spaceId: data.space ? BigInt(data.space) : spaceOf(topic),
      detail: topic.type.name,
      itemKey: data.key,
      // Each call of `notify` has a key of its own.
      campaign: kindOf(topic) ?? data.key,
    };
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
