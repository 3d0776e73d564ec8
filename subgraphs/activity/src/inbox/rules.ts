// What an inbox may show. Reading, counting and notifying all decide by these, each time anew.
import type { Context } from '@fanline/platform';
import { canSeeProfile, isBlockedEitherWay, isMuted, loadAccount, loadRelationship } from '@fanline/users';
import type { Account } from '@fanline/users';
import { findPostFor } from './posts.ts';
import { postOf, type OpenTopic, type Topic } from './topic.ts';

/** Null if the topic's post is hidden from the owner, or what its type asks does not hold. */
export async function openTopic(context: Context, ownerId: bigint, topic: Topic): Promise<OpenTopic | null> {
  const key = postOf(topic);
  const open = { ownerId, post: key && (await findPostFor(context, ownerId, key)), ...topic };
  if (key && !open.post) return null;
  return ((await topic.type.holds?.(context, open)) ?? true) ? open : null;
}

/** The actor's account, or null if the inbox leaves it out. */
export async function findActor(
  context: Context,
  topic: OpenTopic,
  actorId: bigint,
): Promise<Account | null> {
  const { ownerId, type } = topic;
  const [account, relationship, isAllowed] = await Promise.all([
    loadAccount(context, actorId),
    loadRelationship(context, ownerId, actorId),
    type.group?.allows?.(context, topic, actorId) ?? true,
  ]);
  const isHeard =
    actorId !== ownerId && !isBlockedEitherWay(relationship) && !isMuted(relationship, Date.now());
  return account && isAllowed && isHeard && canSeeProfile({ id: ownerId, isStaff: false }, account)
    ? account
    : null;
}
