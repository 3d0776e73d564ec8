import { dayOf, isUpgradeFinished, type Config, type EventKind } from '@fanline/platform';
import {
  countRepeatedReactors,
  isBallot,
  keyInText,
  kindsOf,
  markIndexed,
  MARKS,
  postCreated,
  postReleased,
  postUpdated,
  REPOST,
  targetOf,
} from '@fanline/posts';
import type { PostChange, PostKey } from '@fanline/posts';
import {
  FOLLOWERS,
  followIndexed,
  FOLLOWING,
  followStarted,
  loadRelationship,
  readRelationship,
  REQUESTED,
  watchOwnRows,
} from '@fanline/users';
import { MODERATION_DESCRIPTIONS } from './moderation.ts';
import { POLL_ENDED } from './polls.ts';
import { POSTED } from './posted.ts';
import { mayBeReposted, mentionsOwner } from './posts.ts';
import { SPACE_DESCRIPTIONS } from './spaces.ts';
import { on, postOf, type Description, type ItemType, type UntypedAction } from './topic.ts';

/** A follow's time is from a process's clock, and its event's from the database's. */
const CLOCK_GAP_MS = 5000;

const byActor = (ownerId: bigint, actorId: bigint, at: Date): UntypedAction => ({
  ownerId,
  actorId,
  accountId: actorId,
  at,
});

const inGroup = (ownerId: bigint, actorId: bigint, at: Date): UntypedAction => ({
  ...byActor(ownerId, actorId, at),
  accountId: ownerId,
  day: dayOf(at),
});

/** A grouped item reads its actors from an index, so its actions come from the events which say that the index has them. */
const fromMarks = (isWanted: (kind: string, config: Config) => boolean): Description['from'] => [
  on(markIndexed, ({ userId, data }, { platform }) =>
    isWanted(data.kind, platform.config)
      ? [{ ...inGroup(userId, BigInt(data.marker), new Date(data.sinceMs)), postId: BigInt(data.post) }]
      : [],
  ),
];

/** The actions of a post towards the accounts that it names. A backdated post has none. */
const fromPosts = (
  kinds: EventKind<PostChange>[],
  named: (post: PostChange) => bigint[],
): Description['from'] =>
  kinds.map((kind) =>
    on(kind, ({ userId, data, createdAt }) =>
      (data.backdated ? [] : named(data)).map((ownerId) => ({
        postId: BigInt(data.post),
        ...byActor(ownerId, userId, createdAt),
      })),
    ),
  );

const authorIn = (key?: string): bigint[] => (key ? [keyInText(key).authorId] : []);

/** No event leads to it: `notify` stores its actions, and `app/read.ts` reads them. */
export const APP: ItemType = { name: 'APP', from: [], spaceOf: ({ spaceId }) => spaceId };

/**
 * Each other value of `InboxItemType`. A new type needs an entry here and a line in `schema.graphql`.
 * A post gives one person one item, the first that fits of REPLIED, QUOTED, MENTIONED and POSTED.
 */
const DESCRIPTIONS: Record<string, Description> = {
  FOLLOWED: {
    from: [
      on(followIndexed, ({ userId, data: { follower, state, sinceMs, before } }) =>
        sinceMs === undefined || state === REQUESTED
          ? []
          : // An owner who has accepted the follower needs no telling.
            [{ ...inGroup(userId, BigInt(follower), new Date(sinceMs)), isQuiet: before === REQUESTED }],
      ),
    ],
    group: { association: FOLLOWERS, targets: ({ accountId }) => [String(accountId)] },
  },
  FOLLOW_REQUESTED: {
    from: [
      on(followIndexed, ({ userId, data: { follower, state, sinceMs } }) =>
        sinceMs !== undefined && state === REQUESTED
          ? [byActor(userId, BigInt(follower), new Date(sinceMs))]
          : [],
      ),
    ],
    async holds(context, { accountId, ownerId }) {
      watchOwnRows(context, accountId);
      return (await loadRelationship(context, accountId, ownerId)).state === REQUESTED;
    },
  },
  // The time at which the follow began is in the item's key, so a later follow cannot bring the item back. Release 2 can
  // read no such key, and its items go by their own time.
  REQUEST_ACCEPTED: {
    from: [
      on(followStarted, async ({ userId, data, createdAt }, { platform }) => {
        if (data.before !== REQUESTED) return { actions: [], next: null };
        const detail = (await isUpgradeFinished(platform)) ? String(data.sinceMs) : undefined;
        return { actions: [{ detail, ...byActor(userId, BigInt(data.other), createdAt) }], next: null };
      }),
    ],
    async holds({ platform }, { accountId, ownerId, detail, at }) {
      const { state, since } = await readRelationship(platform, ownerId, accountId);
      return (
        state === FOLLOWING &&
        (detail ? Number(since) === Number(detail) : Number(since) <= Number(at) + CLOCK_GAP_MS)
      );
    },
  },
  REACTED: {
    from: fromMarks(
      (kind, config) => kind !== REPOST && !isBallot(kind) && !kindsOf(config).quiet.includes(kind),
    ),
    group: {
      association: MARKS,
      targets: (topic, config) =>
        kindsOf(config).loud.map((kind) => targetOf(postOf(topic) as PostKey, kind)),
      countRepeats: (context, topic) =>
        countRepeatedReactors(context, postOf(topic) as PostKey, topic.day ?? 0),
    },
  },
  REPOSTED: {
    from: fromMarks((kind) => kind === REPOST),
    group: {
      association: MARKS,
      targets: (topic) => [targetOf(postOf(topic) as PostKey, REPOST)],
    },
    holds: (_context, topic) => mayBeReposted(topic),
  },
  REPLIED: { from: fromPosts([postCreated, postReleased], ({ parent }) => authorIn(parent)) },
  QUOTED: {
    from: fromPosts([postCreated, postReleased], ({ parent, quote }) =>
      authorIn(quote).filter((id) => !authorIn(parent).includes(id)),
    ),
  },
  MENTIONED: {
    // The post's writer has left the authors whom it answers and quotes out of `mentioned`.
    from: fromPosts(
      [postCreated, postUpdated, postReleased],
      ({ mentioned }) => mentioned?.split(',').map(BigInt) ?? [],
    ),
    holds: (_context, topic) => mentionsOwner(topic),
    // An edit can mention someone again long after.
    daysRemembered: (config) => config.INBOX_DAYS,
  },
  POSTED,
  POLL_ENDED,
  ...SPACE_DESCRIPTIONS,
  ...MODERATION_DESCRIPTIONS,
};

export const ITEM_TYPES: ItemType[] = [
  ...Object.entries(DESCRIPTIONS).map(([name, type]) => ({ ...type, name })),
  APP,
];
