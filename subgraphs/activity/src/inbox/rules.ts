// What an inbox may show. Reading, counting and notifying all decide by these.
import { loadLacking, type Context } from '@fanline/platform';
import type { PostKey } from '@fanline/posts';
import { canSeeProfile, isBlockedEitherWay, isMuted, loadAccount, loadStandings } from '@fanline/users';
import type { Account, Standing } from '@fanline/users';
import { findPostsFor } from './posts.ts';
import { postOf, type OpenTopic, type Topic } from './topic.ts';

/** Null for each topic whose post is hidden from the owner, or of which its type's condition does not hold. */
export async function openTopics(
  context: Context,
  ownerId: bigint,
  topics: Topic[],
): Promise<(OpenTopic | null)[]> {
  const keys = topics.map(postOf);
  const posts = await loadLacking(
    keys,
    (key) => (key ? undefined : null),
    (some) => findPostsFor(context, ownerId, some as PostKey[]),
  );
  const opened = posts.map((post, at) =>
    keys[at] && !post ? null : { ownerId, post, ...(topics[at] as Topic) },
  );
  return loadLacking(
    opened,
    (topic) => (topic?.type.holds ? undefined : topic),
    (some) =>
      Promise.all(some.map(async (topic) => ((await topic?.type.holds?.(context, topic)) ? topic : null))),
  );
}

export const openTopic = async (context: Context, ownerId: bigint, topic: Topic): Promise<OpenTopic | null> =>
  (await openTopics(context, ownerId, [topic]))[0] ?? null;

/** For each id its account, or null if the owner's inbox leaves that account out. */
export async function findActors(
  context: Context,
  ownerId: bigint,
  ids: bigint[],
): Promise<(Account | null)[]> {
  const [accounts, relationships] = await Promise.all([
    loadAccount.many(context, ids),
    loadStandings(context, ownerId, ids),
  ]);
  const [viewer, now] = [{ id: ownerId, isStaff: false }, Date.now()];
  return accounts.map((account, at) => {
    const relationship = relationships[at] as Standing;
    const isHeard = ids[at] !== ownerId && !isBlockedEitherWay(relationship) && !isMuted(relationship, now);
    return account && isHeard && canSeeProfile(viewer, account) ? account : null;
  });
}
