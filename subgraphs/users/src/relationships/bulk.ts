// What the files of follows, blocks and the other ties between two accounts share.
import { headers, ofOwnerSql, type BulkSession, type Tally, type Transfer } from '@fanline/platform';
import { isNotDeletedSql, NAME_TYPE, resolveNames, TIME_TYPE } from '../accounts/bulk-create.ts';
import { findChanges, lockOwners, storeChanges, type Change } from './bulk-change.ts';

export const FROM_HEADERS = headers(
  'source sourceid src from fromid fromnodeid fromuser fromuserid sourceaccountid accountid',
);
export const TO_HEADERS = headers(
  'target targetid dst to toid tonodeid touser touserid targetaccountid targetuserid accountaddress',
);

/** The two columns of a file in which, for example, a `blocker` has `blocked` an account. */
export const pairColumns = (doer: string, done: string): Transfer['columns'] => ({
  user: [...FROM_HEADERS, 'userid', doer, `${doer}id`],
  target: [...TO_HEADERS, done, `${done}id`, `${done}userid`],
});

/** The staged subjects of the row's owner and of the other account, and the row's time. */
export const STAGED_PAIR = { owner_name: NAME_TYPE, other_name: NAME_TYPE, at: TIME_TYPE };

/** What one kind of file, such as blocks, does to its owners' rows. In the SQL, `stored` is the row and `pair` the file's. */
export interface PairRule {
  /** The columns that are staged after `at`. */
  columns?: string[];
  /** The other account's row tells of it too. */
  isOnBothRows?: boolean;
  /** Whether the stored row has this kind of tie. */
  isSet: string;
  /** The column with the time at which the tie began. */
  timeColumn?: string;
  /** Runs under the locks. It may change the table `pairs`, and returns how many rows it took out, by reason. */
  prepare?(session: BulkSession): Promise<Tally>;
  /** Whether the file changes a tie that is set, other than in its time. */
  differs?: string;
  set: Change;
  end: Change;
}

/** The time of a tie: the file's, or else the stored one. */
export const timeSql = (column: string): string => `coalesce(at, stored.${column}, now())`;

/** Takes the (user_id, other_id) rows that the query gives out of `pairs`, and returns how many. */
export async function leaveOutPairs(session: BulkSession, select: string): Promise<number> {
  if ((await session.derive('left_out', select)) === 0) return 0;
  return session.run(
    'DELETE FROM pairs USING left_out WHERE (left_out.user_id, left_out.other_id) = (pairs.user_id, pairs.other_id)',
  );
}

export async function loadPairs(session: BulkSession, rule: PairRule): Promise<Tally> {
  const { columns = [], isSet, timeColumn, differs = 'false' } = rule;
  const created = await resolveNames(session, ['owner_name', 'other_name']);
  const selves = await session.run('DELETE FROM staged WHERE owner_name = other_name');
  // Of several rows for the same two accounts, the first counts.
  await session.derive(
    'pairs',
    `SELECT DISTINCT ON (owner.id, other.id) owner.id AS user_id, other.id AS other_id, ${['at', ...columns].join()}
    FROM staged JOIN names owner ON owner.name = owner_name JOIN names other ON other.name = other_name
    ORDER BY owner.id, other.id, line`,
  );
  const tally = { 'accounts created': created, 'self-references skipped': selves };
  const rows = await session.count('staged');
  const gone = await session.findGone({
    stored: `SELECT user_id, other_id FROM relationships stored
      WHERE ${isSet} AND ${isNotDeletedSql('user_id')} AND ${isNotDeletedSql('other_id')}`,
    given: 'pairs',
    key: 'user_id, other_id',
  });
  // A follow that ends takes a close friendship with it, so a sync may write both rows of any pair.
  await lockOwners(
    session,
    rule.isOnBothRows || session.isSync
      ? '(SELECT id AS user_id FROM names UNION SELECT unnest(ARRAY[user_id, other_id]) FROM gone) AS owners'
      : 'pairs',
  );
  const skipped = (await rule.prepare?.(session)) ?? {};

  const isRetimed = session.isSync && timeColumn ? `at <> stored.${timeColumn}` : 'false';
  const changed = await findChanges(
    session,
    'pairs',
    `(${isSet}) IS NOT TRUE OR (${differs}) OR ${isRetimed}`,
    rule.set,
    isSet,
  );
  // Without --sync, whatever a row changes counts as imported.
  const updated = session.isSync ? await session.count('changes WHERE was_set') : 0;
  await session.show('add', 'SELECT user_id, other_id FROM changes WHERE NOT was_set');
  await session.show('update', 'SELECT user_id, other_id FROM changes WHERE was_set');
  await storeChanges(session);
  if (gone > 0) await findChanges(session, 'gone', isSet, rule.end).then(() => storeChanges(session));

  const repeats = Object.values(skipped).reduce((left, count) => left - count, rows - changed);
  return { imported: changed - updated, updated, ...tally, ...skipped, 'repeats skipped': repeats };
}

/**
 * Makes the query for the rows between live accounts that meet `where`. `columns` start with the names for the two
 * subjects. A subject can be an email address, so one person's export names the others by id and handle.
 */
export const exportPairsSql =
  ([owner, other, ...columns]: string[], where: string, join = ''): Transfer['exportSql'] =>
  (ownerId) => {
    const [names, others] =
      ownerId === undefined
        ? [`owner.subject AS "${owner}", other.subject AS "${other}"`, '']
        : [
            `'u' || other.id AS ${other}_id, CASE WHEN NOT other.suspended THEN other.handle END AS ${other}_handle`,
            `AND id IN (SELECT other_id FROM relationships WHERE user_id = ${ownerId} OFFSET 0)`,
          ];
    // OFFSET 0 makes Citus gather the other accounts first, since they live on other shards.
    return `SELECT ${[names, ...columns].join()}
      FROM relationships JOIN users owner ON owner.id = user_id
      JOIN (SELECT id, subject, handle, suspended, times_opened AS openings FROM users WHERE NOT deleted ${others} OFFSET 0) other
        ON other.id = other_id ${join}
      WHERE NOT owner.deleted AND ${where} ${ofOwnerSql('user_id', ownerId)} ORDER BY user_id, other_id`;
  };
