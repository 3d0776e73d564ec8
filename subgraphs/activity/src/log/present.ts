// The fields of an event that are not stored. They are found at each read and each delivery, so that a retry or a replay
// tells nothing that has been hidden since.
import { dayOf, perRequestByKey, type ChangeEvent, type Context } from '@fanline/platform';
import { loadReach, parsePostId, type PostKey, type Reach } from '@fanline/posts';
import { inboxAdded } from '../inbox/events.ts';
import { keyOf } from '../inbox/key.ts';
import { findPush, NO_PUSH, type Push } from '../inbox/message.ts';
import { ITEM_TYPES } from '../inbox/types.ts';
import { toPublicEvent, type PublicEvent } from './stored.ts';

const reachOnce = perRequestByKey<string, Promise<Reach | null>>();

export const reachOf = (context: Context, { postId }: ChangeEvent): Promise<Reach | null> | null =>
  postId === null
    ? null
    : reachOnce(context, postId, () => loadReach(context, parsePostId(postId) as PostKey));

/** An event that release 2 has logged has no key, and has all the parts of one. */
function itemKeyOf({ itemKey, detail, userId, targetId, postId, occurredAt }: ChangeEvent): string | null {
  if (itemKey !== null) return itemKey;
  const type = ITEM_TYPES.find(({ name }) => name === detail);
  const accountId = type?.group ? userId : targetId;
  if (!type || accountId === null) return null;
  const day = type.group && dayOf(occurredAt);
  return keyOf({ type, accountId, postId: postId === null ? undefined : parsePostId(postId)?.id, day });
}

const pushOnce = perRequestByKey<string, Promise<Push>>();

export function pushOf(context: Context, event: ChangeEvent): Promise<Push> {
  const key = event.type === inboxAdded.name ? itemKeyOf(event) : null;
  if (key === null) return Promise.resolve(NO_PUSH);
  const notified = { ownerId: event.userId as bigint, key, actorId: event.targetId, number: event.version };
  return pushOnce(context, event.id, () => findPush(context, notified));
}

export interface WholeEvent extends PublicEvent, Push {
  postKind: string | null;
  postAudience: Reach['audience'];
}

/** An event as a webhook has it. Calls in one turn of the event loop share their reads. */
export async function toWholeEvent(context: Context, event: ChangeEvent): Promise<WholeEvent> {
  const [reach, push] = await Promise.all([reachOf(context, event), pushOf(context, event)]);
  const post = { postKind: reach?.kind ?? null, postAudience: reach?.audience ?? null };
  return Object.assign(toPublicEvent(event), post, push);
}
