// An entry goes once it has been visible for twice as long as any process may leave the journal unread. When it was written
// says nothing of that, since its transaction may have stayed open for hours.
import type { Job } from '../jobs/job.ts';
import type { Statement } from '../postgres/statement.ts';
import { NEXT_TRANSACTION_SQL, PLACE_SQL, unendedAt, type Place } from './read-journal.ts';
import { LONGEST_UNREAD_MS } from './reader.ts';

const BATCH = 5000;
const EVERY_MS = 60_000;

const readPlace: Statement<Place> = { text: `SELECT ${PLACE_SQL}` };

const deleteWhere = (condition: string): Statement<object> => ({
  text: `DELETE FROM journal WHERE tx = ANY(array(SELECT tx FROM journal WHERE ${condition} ORDER BY tx LIMIT ${BATCH})) RETURNING 1`,
});

const deleteEnded = deleteWhere('tx < $1 AND tx <> ALL($2::bigint[])');
/** Only a restore from another server brings entries of transactions that have not begun. */
const deleteRestored = deleteWhere(`tx >= ${NEXT_TRANSACTION_SQL}`);

/** Its pass never ends, and its cursor is the place up to which it will prune next. */
export const pruneJournal: Job = {
  name: 'prune-journal',
  everyMs: () => EVERY_MS,
  leaseMs: EVERY_MS,
  restMs: EVERY_MS,
  async step({ db: { coordinator } }, cursor) {
    const now = (await coordinator.query(readPlace))[0] as Place;
    const earlier = cursor === null ? null : (JSON.parse(cursor) as Place);
    const isComparable = earlier?.origin === now.origin && earlier.atMs <= now.atMs;
    if (isComparable && now.atMs - earlier.atMs < 2 * LONGEST_UNREAD_MS) return cursor;
    const [statement, values] = isComparable
      ? [deleteEnded, Object.values(unendedAt(earlier))]
      : [deleteRestored, []];
    while ((await coordinator.query(statement, ...values)).length === BATCH);
    return JSON.stringify(now);
  },
};
