// What `change.ts` does for one row, an import does here for a whole file: the same lock, versions and counts. The
// follower index is written in the same transaction, and not by events.
import {
  headers,
  indexInBulk,
  ofOwnerSql,
  type BulkSession,
  type Tally,
  type Transfer,
} from '@fanline/platform';
import { NAME_TYPE, resolveNames } from '../accounts/bulk-create.ts';
import { USERS_WITH_OPENINGS } from '../accounts/openings.ts';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';
import { FOLLOWERS } from './followers.ts';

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

/** The staged subjects of the row's owner and of the other account. */
export const STAGED_PAIR = { owner_name: NAME_TYPE, other_name: NAME_TYPE };

/** SQL for each column of a row that the file leaves as it is. `stored` is the row, or all nulls if there is none. */
export const UNCHANGED = {
  state: `coalesce(stored.state, ${NONE})`,
  since: 'stored.since',
  asked_at_opening: 'stored.asked_at_opening',
  blocked_at: 'stored.blocked_at',
  blocked_by: 'coalesce(stored.blocked_by, false)',
  muted_at: 'stored.muted_at',
  muted_until: 'stored.muted_until',
  dismissed: 'coalesce(stored.dismissed, false)',
  close_friend_at: 'stored.close_friend_at',
  close_friend_of: 'coalesce(stored.close_friend_of, false)',
};
const FIELDS = Object.keys(UNCHANGED);

export const withStored = (pairs: string): string =>
  `${pairs} AS pair LEFT JOIN relationships stored USING (user_id, other_id)`;

/** Fills the table `pairs` with the first row for each two accounts. Returns the tally so far, and the rows left in it. */
export async function resolvePairs(
  session: BulkSession,
  columns: string,
  options?: { onlyHides: boolean },
): Promise<{ tally: Tally; rows: number }> {
  const created = await resolveNames(session, ['owner_name', 'other_name'], options);
  const [all, selves] = [
    await session.count('staged'),
    await session.count('staged WHERE owner_name = other_name'),
  ];
  await session.derive(
    'pairs',
    `SELECT DISTINCT ON (owner.id, other.id) owner.id AS user_id, other.id AS other_id, ${columns}
    FROM staged JOIN names owner ON owner.name = owner_name JOIN names other ON other.name = other_name
    WHERE owner_name <> other_name ORDER BY owner.id, other.id, line`,
  );
  return { tally: { 'accounts created': created, 'self-references skipped': selves }, rows: all - selves };
}

/** Fills the table `sides` with both accounts' rows of each pair. The owner's has the time `at`, and the other's `is_target`. */
export const deriveBothSides = (session: BulkSession, pairs: string): Promise<number> =>
  session.derive(
    'sides',
    `SELECT user_id, other_id, min(at) AS at, bool_or(at IS NULL) AS is_target FROM (
      SELECT user_id, other_id, coalesce(at, now()) AS at FROM ${pairs} UNION ALL SELECT other_id, user_id, NULL FROM ${pairs}
    ) AS both_ways GROUP BY 1, 2`,
  );

export const lockOwners = (session: BulkSession, pairs: string): Promise<number> =>
  session.run(`INSERT INTO following_counts (user_id) SELECT DISTINCT user_id FROM ${pairs} ORDER BY 1
    ON CONFLICT (user_id) DO UPDATE SET following = following_counts.following`);

const moved = (state: number): string => `sum((state = ${state})::int - (state_before = ${state})::int)`;

/** Sets the given columns in the rows of `from` that meet `where`, and returns how many those are. */
export async function applyChanges(
  session: BulkSession,
  from: string,
  where: string,
  change: Partial<typeof UNCHANGED>,
): Promise<number> {
  const fields = Object.entries({ ...UNCHANGED, ...change }).map(([name, value]) => `${value} AS ${name}`);
  const changed = await session.derive(
    'changes',
    `SELECT pair.user_id, pair.other_id, coalesce(stored.version, 0) + 1 AS version, ${UNCHANGED.state} AS state_before, ${fields.join()}
    FROM ${from} WHERE ${where}`,
  );
  const insert = `INSERT INTO relationships (user_id, other_id, version, ${FIELDS.join()})
    SELECT user_id, other_id, version, ${FIELDS.join()} FROM changes`;
  // A first version has no row yet, and a plain insert takes half the time of an upsert.
  await session.run(`${insert} WHERE version = 1 ORDER BY 1, 2`);
  await session.run(`${insert} WHERE version > 1 ON CONFLICT (user_id, other_id)
    DO UPDATE SET ${['version', ...FIELDS].map((name) => `${name} = excluded.${name}`).join()}`);
  await session.run(`INSERT INTO following_counts (user_id, following, requested)
    SELECT user_id, ${moved(FOLLOWING)}, ${moved(REQUESTED)} FROM changes WHERE state <> state_before GROUP BY 1
    ON CONFLICT (user_id) DO UPDATE SET following = following_counts.following + excluded.following,
      requested = following_counts.requested + excluded.requested`);
  await indexInBulk(FOLLOWERS, session, '(SELECT * FROM changes WHERE state <> state_before)');
  return changed;
}

/** Loads a file whose rows change only their owner's side, and no follow. `columns` are those staged after the pair. */
export const loadOneSided =
  (columns: string[], where: string, change: Partial<typeof UNCHANGED>): Transfer['load'] =>
  async (session) => {
    const { tally, rows } = await resolvePairs(session, ['line', ...columns].join(), { onlyHides: true });
    await lockOwners(session, 'pairs');
    const imported = await applyChanges(session, withStored('pairs'), where, change);
    return { imported, ...tally, 'repeats skipped': rows - imported };
  };

/**
 * Makes the query for the rows between live accounts that meet `where`. `columns` start with the names for the two
 * subjects. A subject can be an email address, so one person's export names the others by id and handle.
 */
export const exportPairsSql =
  ([owner, other, ...columns]: string[], where: string): Transfer['exportSql'] =>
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
      JOIN (SELECT id, subject, handle, suspended, openings FROM ${USERS_WITH_OPENINGS} WHERE NOT deleted ${others} OFFSET 0) other
        ON other.id = other_id
      WHERE NOT owner.deleted AND ${where} ${ofOwnerSql('user_id', ownerId)} ORDER BY user_id, other_id`;
  };
