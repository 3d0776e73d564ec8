// Stores one call of `notify` in some inboxes. An inbox keeps a row for each call, which is also what makes a repeat do nothing.
import { DAY_MS, write, type Lane, type Platform, type Statement, type Transaction } from '@fanline/platform';
import { keyText } from '@fanline/posts';
import { inboxAdded } from '../events.ts';
import { DAYS_REMEMBERED, insert, lockInboxes, rememberSql, saveSql } from '../store.ts';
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

const addSql = (rows: string): string => `INSERT INTO inbox_app_actions
    (user_id, ring, has_notified, call_hash, key, created_at, actor_id, author_id, post_id, space_id, data) ${rows}
  ON CONFLICT DO NOTHING RETURNING user_id AS "userId", ring, has_notified AS "hasNotified"`;

const countActor: Statement<never> = {
  name: 'count-app-actor',
  text: 'UPDATE inbox_items SET actor_count = coalesce(actor_count, 0) + 1 WHERE user_id = ANY($1::bigint[]) AND key = $2',
};

/** Counts the actor of a grouped item in the inboxes where it is new to that. */
async function addActor(tx: Transaction, { key, action }: AppCall, ownerIds: bigint[]): Promise<void> {
  const keptUntil = new Date(Date.now() + DAYS_REMEMBERED * DAY_MS);
  const rows = ownerIds.map((id) => [id, key, action.actorId, keptUntil, null]);
  const newIn = (await insert<{ user_id: bigint }>(tx, rememberSql, rows)).map((row) => row.user_id);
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
  const post = postOf(action);
  const shared = [callHash, key, at, actorId, post?.authorId, post?.id, spaceId, data];
  const told = {
    key,
    actor: actorId?.toString(),
    post: post ? keyText(post) : undefined,
    space: spaceId?.toString(),
  };
  const counts = ownerIds.toSorted((a, b) => (a < b ? -1 : 1)).map((id) => [id, 1n]);
  return write(platform, async (tx, emit) => {
    const numbers = await lockInboxes(platform, tx, counts);
    const added = await insert<{ userId: bigint; ring: bigint; hasNotified: boolean }>(
      tx,
      addSql,
      [...numbers].map(([id, number]) => [id, number, shownTo.has(id), ...shared]),
    );
    await insert(
      tx,
      saveSql,
      added.map(({ userId, ring, hasNotified }) => [
        userId,
        key,
        null,
        ...(hasNotified ? [ring, null] : [0n, ring]),
        at,
      ]),
    );
    if (actorId !== null && action.day !== undefined)
      await addActor(
        tx,
        call,
        added.map(({ userId }) => userId),
      );
    for (const { userId, ring, hasNotified } of added)
      if (hasNotified) emit({ ...inboxAdded, lane }, userId, { ring: String(ring), ...told });
    return numbers.size;
  });
}
