// What an inbox may show. Reading, counting and ringing all decide by these.
import type { Context } from '@fanline/platform';
import { MUTE_RULES } from '@fanline/feed';
import { allowsRepost, checkEntries, mentionedIds, type Rule, type VisiblePost } from '@fanline/posts';
import {
  canSeeProfile,
  FOLLOWING,
  isBlockedEitherWay,
  isMuted,
  loadAccount,
  loadRelationship,
  REQUESTED,
} from '@fanline/users';
import type { Account } from '@fanline/users';
import { postOf, type Topic } from './topic.ts';

const STILL_MENTIONED: Rule = {
  name: 'still mentioned',
  allows: (post, viewer) => mentionedIds(post).some((id) => id === viewer.id),
};

/** A topic in one account's inbox, with its post if it has one. */
export interface OpenTopic extends Topic {
  ownerId: bigint;
  post: VisiblePost | null;
}

/** Null if the topic's post is hidden from the owner. Staff get no more in their inbox than anyone else. */
export async function openTopic(context: Context, ownerId: bigint, topic: Topic): Promise<OpenTopic | null> {
  const key = postOf(topic);
  if (!key) return { ...topic, ownerId, post: null };
  const rules = topic.type === 'MENTIONED' ? [...MUTE_RULES, STILL_MENTIONED] : MUTE_RULES;
  const [entry] = await checkEntries(context, { viewer: { id: ownerId, isStaff: false }, rules }, [key]);
  return entry ? { ...topic, ownerId, post: entry.node } : null;
}

/** What a type asks of an actor, beyond a place in its group or being its post's author. */
async function meetsType(
  context: Context,
  { type, ownerId, post }: OpenTopic,
  actorId: bigint,
): Promise<boolean> {
  if (type === 'FOLLOW_REQUESTED')
    return (await loadRelationship(context, actorId, ownerId)).state === REQUESTED;
  if (type === 'REQUEST_ACCEPTED')
    return (await loadRelationship(context, ownerId, actorId)).state === FOLLOWING;
  if (type === 'REPOSTED')
    return post !== null && allowsRepost(post, await loadRelationship(context, actorId, ownerId));
  return true;
}

/** The actor's account, or null if the inbox leaves it out. */
export async function findActor(
  context: Context,
  topic: OpenTopic,
  actorId: bigint,
): Promise<Account | null> {
  const { ownerId } = topic;
  const [account, relationship, isMet] = await Promise.all([
    loadAccount(context, actorId),
    loadRelationship(context, ownerId, actorId),
    meetsType(context, topic, actorId),
  ]);
  const isHeard =
    actorId !== ownerId && !isBlockedEitherWay(relationship) && !isMuted(relationship, Date.now());
  return account && isMet && isHeard && canSeeProfile({ id: ownerId, isStaff: false }, account)
    ? account
    : null;
}
