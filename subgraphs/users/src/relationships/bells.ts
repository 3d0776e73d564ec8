// A bell is a follow with `notifiesOfPosts`. The table `bells` lists them under the followed account. It is written in the
// transaction of the follower's row, and not by an event, so that the very next post finds the bell. That takes no lock of
// the followed account, and erasing either account empties the follower's row, which removes the bell.
import { defineRead, type BulkSession, type Statement, type Transaction } from '@fanline/platform';

const insertBell: Statement<never> = {
  name: 'insert-bell',
  text: 'INSERT INTO bells (user_id, follower_id, since) VALUES ($1, $2, now()) ON CONFLICT DO NOTHING',
};

const deleteBell: Statement<never> = {
  name: 'delete-bell',
  text: 'DELETE FROM bells WHERE user_id = $1 AND follower_id = $2',
};

/** The caller holds `lockRelationships` for the follower. */
export const saveBell = (
  tx: Transaction,
  followerId: bigint,
  authorId: bigint,
  isOn: boolean,
): Promise<unknown> => tx.query(isOn ? insertBell : deleteBell, authorId, followerId);

/** `saveBell` for the rows of an import's table `changes`. */
export async function saveBellsInBulk(session: BulkSession): Promise<void> {
  const changed = await session.derive(
    'changed_bells',
    'SELECT other_id AS user_id, user_id AS follower_id, notifies_of_posts AS is_on FROM changes WHERE notifies_of_posts <> notified_before',
  );
  if (changed === 0) return;
  await session.run(`DELETE FROM bells USING changed_bells changed
    WHERE bells.user_id = changed.user_id AND bells.follower_id = changed.follower_id`);
  await session.run(`INSERT INTO bells (user_id, follower_id, since)
    SELECT user_id, follower_id, now() FROM changed_bells WHERE is_on ORDER BY 1, 2`);
}

/** SQL for whether anyone has a bell on the account. With EXISTS, Postgres may scan a table that one account fills. */
export const hasBellsSql = (userId: string): string =>
  `(SELECT follower_id FROM bells WHERE user_id = ${userId} ORDER BY follower_id LIMIT 1) IS NOT NULL`;

/** The next `limit` bells on the account `userId`, from the follower above `afterId`. */
export const readBells = defineRead<{ followerId: bigint; since: Date }>({
  name: 'read-bells',
  types: { userId: 'bigint', afterId: 'bigint', limit: 'bigint' },
  text: `SELECT follower_id AS "followerId", since FROM bells
    WHERE user_id = :userId AND follower_id > :afterId ORDER BY follower_id LIMIT :limit`,
  ofEach: true,
});
