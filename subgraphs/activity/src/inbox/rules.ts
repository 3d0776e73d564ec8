// What an inbox may show. Reading, counting and notifying all decide by these.
import { loadLacking, type Context } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';
import {
  canSeeProfile,
  canSeeSpace,
  FOLLOWING,
  isBlockedEitherWay,
  isMuted,
  loadAccesses,
  loadAccount,
  loadStandings,
} from '@fanline/users';
import type { Access, Account } from '@fanline/users';
import { findPostsFor, isAboutMutedThread } from './posts.ts';
import { loadSettings, preferenceFor } from './preferences.ts';
import { postOf, spaceOf, type OpenTopic, type Topic } from './topic.ts';

async function findSpacesFor(context: Context, ownerId: bigint, ids: bigint[]): Promise<(Access | null)[]> {
  const viewer = { id: ownerId, isStaff: false };
  return (await loadAccesses(context, ownerId, ids)).map((access) =>
    access && canSeeSpace(viewer, access) ? access : null,
  );
}

async function holds(context: Context, topic: OpenTopic): Promise<boolean> {
  const { type, ownerId, post } = topic;
  const [isMet, isInMutedThread] = await Promise.all([
    type.holds?.(context, topic) ?? true,
    post && !type.outlivesTarget && isAboutMutedThread(context, ownerId, post),
  ]);
  return isMet && !isInMutedThread;
}

/** Null for each topic that the owner has turned off, whose post or space is hidden from them, or of which its type's condition does not hold. */
export async function openTopics(
  context: Context,
  ownerId: bigint,
  topics: Topic[],
): Promise<(OpenTopic | null)[]> {
  const [keys, spaceIds] = [topics.map(postOf), topics.map(spaceOf)];
  const [settings, posts, accesses] = await Promise.all([
    loadSettings(context, ownerId),
    loadLacking(
      keys,
      (key) => (key ? undefined : null),
      (some) => findPostsFor(context, ownerId, some as PostKey[]),
    ),
    loadLacking(
      spaceIds,
      (id) => (id === undefined ? null : undefined),
      (some) => findSpacesFor(context, ownerId, some as bigint[]),
    ),
  ]);
  const opened = topics.map((topic, at) => {
    const [post = null, access = null] = [posts[at], accesses[at]];
    const isHidden = (keys[at] && !post) || (spaceIds[at] !== undefined && !access);
    const isOff = preferenceFor(settings, topic).from === 'NOBODY';
    return isOff || (isHidden && !topic.type.outlivesTarget) ? null : { ownerId, post, access, ...topic };
  });
  return loadLacking(
    opened,
    (topic) => (topic?.post || topic?.type.holds ? undefined : topic),
    (some) => Promise.all(some.map(async (topic) => (topic && (await holds(context, topic)) ? topic : null))),
  );
}

export const openTopic = async (context: Context, ownerId: bigint, topic: Topic): Promise<OpenTopic | null> =>
  (await openTopics(context, ownerId, [topic]))[0] ?? null;

/** For each id its account, or null if the owner's inbox leaves that account out of the topic at the same place. */
export async function findActors(
  context: Context,
  ownerId: bigint,
  ids: bigint[],
  topics: Topic[],
): Promise<(Account | null)[]> {
  const [relationships, settings] = await Promise.all([
    loadStandings(context, ownerId, ids),
    loadSettings(context, ownerId),
  ]);
  const now = Date.now();
  const areHeard = relationships.map((relationship, at) => {
    if (relationship.state !== FOLLOWING && preferenceFor(settings, topics[at] as Topic).from === 'FOLLOWED')
      return false;
    if (!isMuted(relationship, now)) return ids[at] !== ownerId && !isBlockedEitherWay(relationship);
    for (const watch of [context.watch, context.liveWatch]) watch?.endBy(relationship.mutedUntil);
    return false;
  });
  // The others' accounts are not loaded, so that nothing which they do can end a watch.
  const accounts = await loadLacking(
    [...ids.keys()],
    (at) => (areHeard[at] ? undefined : null),
    (places) =>
      loadAccount.many(
        context,
        places.map((at) => ids[at] as bigint),
      ),
  );
  const viewer = { id: ownerId, isStaff: false };
  return accounts.map((account) => (account && canSeeProfile(viewer, account) ? account : null));
}
