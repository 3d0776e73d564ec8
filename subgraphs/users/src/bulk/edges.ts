// The set-based twin of graph/transition.ts: the same lock, versions and counts, with the follower index written
// in the same transaction instead of by events.
import type { BulkLoad, BulkSession, Tally } from '@fanline/platform';
import { FOLLOWING, NONE, REQUESTED } from '../graph/edge.ts';
import { resolveNames } from './names.ts';

// Workers never write this slot, so they do not wait for an import.
const IMPORT_SLOT = -2;
const NAME = 'text COLLATE "C"';
const TIME = 'timestamptz(3)';

const UNCHANGED = {
  state: `coalesce(edge.state, ${NONE})`,
  since: 'edge.since',
  asked_at_opening: 'edge.asked_at_opening',
  blocked_at: 'edge.blocked_at',
  blocked_by: 'coalesce(edge.blocked_by, false)',
  muted_at: 'edge.muted_at',
  muted_until: 'edge.muted_until',
  dismissed: 'coalesce(edge.dismissed, false)',
};
const FIELDS = Object.keys(UNCHANGED);

const withEdges = (pairs: string): string =>
  `${pairs} AS pair LEFT JOIN relationships edge USING (user_id, other_id)`;
const moved = (state: number): string => `sum((state = ${state})::int - (state_before = ${state})::int)`;

/** Fills `pairs` with the first row for each two accounts. Returns the tally so far. */
async function resolvePairs(session: BulkSession, columns: string): Promise<{ tally: Tally; rows: number }> {
  const created = await resolveNames(session, 'a', 'b');
  const [all, selves] = [await session.count('staged'), await session.count('staged WHERE a = b')];
  await session.derive(
    'pairs',
    `SELECT DISTINCT ON (owner.id, other.id) owner.id AS user_id, other.id AS other_id, ${columns}
    FROM staged JOIN names owner ON owner.name = a JOIN names other ON other.name = b WHERE a <> b
    ORDER BY owner.id, other.id, line`,
  );
  return { tally: { 'accounts created': created, 'self-references skipped': selves }, rows: all - selves };
}

const lockOwners = (session: BulkSession, pairs: string): Promise<number> =>
  session.run(`INSERT INTO following_counts (user_id) SELECT DISTINCT user_id FROM ${pairs} ORDER BY 1
    ON CONFLICT (user_id) DO UPDATE SET following = following_counts.following`);

async function applyChanges(
  session: BulkSession,
  from: string,
  where: string,
  change: Partial<typeof UNCHANGED>,
): Promise<number> {
  const fields = Object.entries({ ...UNCHANGED, ...change }).map(([name, value]) => `${value} AS ${name}`);
  const changed = await session.derive(
    'changes',
    `SELECT pair.user_id, pair.other_id, coalesce(edge.version, 0) + 1 AS version, ${UNCHANGED.state} AS state_before, ${fields.join()}
    FROM ${from} WHERE ${where}`,
  );
  const insertEdges = `INSERT INTO relationships (user_id, other_id, version, ${FIELDS.join()})
    SELECT user_id, other_id, version, ${FIELDS.join()} FROM changes`;
  const insertIndex = `INSERT INTO followers (user_id, follower_id, state, since, version)
    SELECT other_id, user_id, state, since, version FROM changes WHERE state <> state_before`;
  // A new edge has no row in either table, and a plain insert takes half the time of an upsert.
  await session.run(`${insertEdges} WHERE version = 1 ORDER BY 1, 2`);
  await session.run(`${insertIndex} AND version = 1 ORDER BY 1, 2`);
  await session.run(`${insertEdges} WHERE version > 1 ON CONFLICT (user_id, other_id)
    DO UPDATE SET ${['version', ...FIELDS].map((name) => `${name} = excluded.${name}`).join()}`);
  await session.run(`${insertIndex} AND version > 1 ORDER BY 1, 2 ON CONFLICT (user_id, follower_id)
    DO UPDATE SET state_before = followers.state, state = excluded.state, since = excluded.since, version = excluded.version`);

  await session.run(`INSERT INTO following_counts (user_id, following, requested)
    SELECT user_id, ${moved(FOLLOWING)}, ${moved(REQUESTED)} FROM changes WHERE state <> state_before GROUP BY 1
    ON CONFLICT (user_id) DO UPDATE SET following = following_counts.following + excluded.following,
      requested = following_counts.requested + excluded.requested`);
  // The index may have lagged behind an old edge, so the follower count moves by what the index said.
  await session.derive(
    'indexed',
    `SELECT other_id, state, ${NONE} AS state_before FROM changes WHERE version = 1 AND state = ${FOLLOWING}
    UNION ALL SELECT other_id, copy.state, copy.state_before FROM changes
      JOIN followers copy ON copy.user_id = other_id AND copy.follower_id = changes.user_id
      WHERE changes.version > 1 AND changes.state <> changes.state_before`,
  );
  await session.run(`INSERT INTO follower_counts (user_id, slot, count)
    SELECT other_id, ${IMPORT_SLOT}, ${moved(FOLLOWING)} FROM indexed GROUP BY 1
    ON CONFLICT (user_id, slot) DO UPDATE SET count = follower_counts.count + excluded.count`);
  return changed;
}

export const bulkFollows: BulkLoad = {
  columns: { a: NAME, b: NAME, at: TIME, asks: 'boolean' },
  async load(session) {
    const { tally, rows } = await resolvePairs(session, 'at, asks');
    await lockOwners(session, 'pairs');
    const isBlocked = '(edge.blocked_at IS NOT NULL OR edge.blocked_by IS TRUE)';
    const blocked = await session.count(`${withEdges('pairs')} WHERE ${isBlocked}`);
    await session.derive('guarded', 'SELECT id, openings FROM users WHERE is_private');
    const isRequest = '(asks AND guarded.id IS NOT NULL)';
    const state = `CASE WHEN ${isRequest} THEN ${REQUESTED} ELSE ${FOLLOWING} END`;
    const imported = await applyChanges(
      session,
      `${withEdges('pairs')} LEFT JOIN guarded ON guarded.id = pair.other_id`,
      `NOT ${isBlocked} AND ${state} > ${UNCHANGED.state}`,
      { state, since: 'coalesce(at, now())', asked_at_opening: `CASE WHEN ${isRequest} THEN openings END` },
    );
    return {
      imported,
      ...tally,
      'across a block skipped': blocked,
      'repeats skipped': rows - blocked - imported,
    };
  },
};

export const bulkBlocks: BulkLoad = {
  columns: { a: NAME, b: NAME, at: TIME },
  async load(session) {
    const { tally, rows } = await resolvePairs(session, 'at');
    await session.derive(
      'sides',
      `SELECT user_id, other_id, min(at) AS at, bool_or(at IS NULL) AS is_blocked FROM (
        SELECT user_id, other_id, coalesce(at, now()) AS at FROM pairs UNION ALL SELECT other_id, user_id, NULL FROM pairs
      ) AS both_ways GROUP BY 1, 2`,
    );
    await lockOwners(session, 'sides');
    const imported = await session.count(`${withEdges('pairs')} WHERE edge.blocked_at IS NULL`);
    await applyChanges(
      session,
      withEdges('sides'),
      '(at IS NOT NULL AND edge.blocked_at IS NULL) OR (is_blocked AND edge.blocked_by IS NOT TRUE)',
      {
        state: String(NONE),
        since: 'NULL::timestamptz',
        asked_at_opening: 'NULL::int',
        blocked_at: 'coalesce(edge.blocked_at, at)',
        blocked_by: 'is_blocked OR edge.blocked_by IS TRUE',
      },
    );
    return { imported, ...tally, 'repeats skipped': rows - imported };
  },
};

const oneSided = (
  columns: Record<string, string>,
  where: string,
  change: Partial<typeof UNCHANGED>,
): BulkLoad => ({
  columns: { a: NAME, b: NAME, ...columns },
  async load(session) {
    const { tally, rows } = await resolvePairs(session, ['line', ...Object.keys(columns)].join());
    await lockOwners(session, 'pairs');
    const imported = await applyChanges(session, withEdges('pairs'), where, change);
    return { imported, ...tally, 'repeats skipped': rows - imported };
  },
});

export const bulkMutes = oneSided(
  { at: TIME, until: TIME },
  'edge.muted_at IS NULL OR edge.muted_until IS DISTINCT FROM until',
  {
    muted_at: 'coalesce(at, now())',
    muted_until: 'until',
  },
);

export const bulkDismissals = oneSided({}, 'edge.dismissed IS NOT TRUE', { dismissed: 'true' });
