// Stores one call of `notify` in some inboxes. An inbox keeps a row for each call, which is also what makes a repeat do nothing.
import {
  DAY_MS,
  defineInsert,
  Refusal,
  write,
  type Lane,
  type Platform,
  type Statement,
  type Transaction,
} from '@fanline/platform';
import { keyText } from '@fanline/posts';
import { inboxAdded } from '../events.ts';
import { DAYS_REMEMBERED, lockInboxes, remember, saveItems } from '../store.ts';
import { postOf, type Action } from '../topic.ts';

export interface AppCall {
  /** That of its item. */
  key: string;
  callHash: string;
  action: Omit<Action, 'ownerId'>;
  data: string | null;
  /** That of its events. */
  lane: Lane;
}

export const noSuchActor = (): Refusal =>
  new Refusal('NOT_FOUND', 'actorSubject names no account', { field: 'actorSubject' });

const add = defineInsert<{ userId: bigint; ring: bigint; hasNotified: boolean }>(
  'add-app-actions',
  (rows) => `INSERT INTO inbox_app_actions
    (user_id, ring, has_notified, call_hash, key, created_at, actor_id, author_id, post_id, space_id, data) ${rows}
  ON CONFLICT DO NOTHING RETURNING user_id AS "userId", ring, has_notified AS "hasNotified"`,
  ['bigint', 'bigint', 'boolean'],
  ['text', 'text', 'timestamptz', 'bigint', 'bigint', 'bigint', 'bigint', 'text'],
);

const countActor: Statement<never> = {
  name: 'count-app-actor',
  text: 'UPDATE inbox_items SET actor_count = coalesce(actor_count, 0) + 1 WHERE user_id = ANY($1::bigint[]) AND key = $2',
};

/** Counts the actor of a grouped item in the inboxes where it is new to that. */
async function addActor(
  platform: Platform,
  tx: Transaction,
  { key, action }: AppCall,
  ownerIds: bigint[],
): Promise<void> {
  const keptUntil = new Date(Date.now() + DAYS_REMEMBERED * DAY_MS).toISOString();
  const rows = ownerIds.map((id) => [id, key, action.actorId, keptUntil, null]);
  const newIn = (await remember(platform, tx, rows)).map((row) => row.user_id);
  if (newIn.length > 0) await tx.query(countActor, newIn, key);
}

/** It notifies those in `shownTo`. Returns how many of the owners are not deleted. */
export function storeCall(
  platform: Platform,
  call: AppCall,
  ownerIds: bigint[],
  shownTo: Set<bigint>,
): Promise<number> {
  const { key, callHash, action, data, lane } = call;
  const { actorId, spaceId, at } = action;
  const [post, time, kind] = [postOf(action), at.toISOString(), { ...inboxAdded, lane }];
  const shared = [callHash, key, time, actorId, post?.authorId, post?.id, spaceId, data];
  const told = {
    key,
    actor: actorId?.toString(),
    post: post ? keyText(post) : undefined,
    space: spaceId?.toString(),
  };
  // The actor's inbox is locked too, so that their erasure cannot miss the data.
  const counts = [...ownerIds, ...(actorId === null ? [] : [actorId])]
    .toSorted((a, b) => (a < b ? -1 : 1))
    .map((id) => [id, id === actorId ? 0n : 1n]);
  return write(platform, async (tx, emit) => {
    const numbers = await lockInboxes(platform, tx, counts);
    if (actorId !== null && !numbers.delete(actorId)) throw noSuchActor();
    const rows = [...numbers].map(([id, number]) => [id, number, shownTo.has(id)]);
    const added = await add(platform, tx, rows, shared);
    const items = added.map(({ userId, ring, hasNotified }) =>
      hasNotified ? [userId, key, null, ring, null, time] : [userId, key, null, 0n, ring, time],
    );
    await saveItems(platform, tx, items);
    const addedTo = added.map(({ userId }) => userId);
    if (actorId !== null && action.day !== undefined) await addActor(platform, tx, call, addedTo);
    for (const { userId, ring, hasNotified } of added)
      if (hasNotified) emit(kind, userId, { ring: String(ring), ...told });
    return numbers.size;
  });
}
