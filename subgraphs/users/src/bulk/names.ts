import type { BulkSession } from '@fanline/platform';

/**
 * Creates an account for each row of `select`, which has the columns of the users import. A subject that is a
 * valid, free handle becomes the handle; any other gets one made from the id, which says nothing of the subject.
 */
export async function createAccounts(session: BulkSession, select: string): Promise<number> {
  const count = await session.derive(
    'wanting',
    `SELECT *, 'h:' || lower(coalesce(handle, subject) COLLATE "C") AS wanted FROM (${select}) AS given`,
  );
  await session.derive(
    'newcomers',
    `SELECT wanting.*, coalesce(id, ${session.newIds('row_number() OVER (ORDER BY line, subject)', count)}) AS new_id,
      handle IS NOT NULL OR (subject ~ '^[A-Za-z0-9_]{1,30}$' AND taken.key IS NULL
        AND row_number() OVER (PARTITION BY wanted ORDER BY handle IS NULL, line, subject) = 1) AS gets_wanted
    FROM wanting LEFT JOIN user_keys taken ON taken.key = wanted`,
  );
  const handle = `CASE WHEN gets_wanted THEN coalesce(handle, subject) ELSE 'user_' || to_hex(new_id) END`;
  await session.run(`INSERT INTO users (id, subject, handle, display_name, bio, avatar_id, is_private, created_at, suspended)
    SELECT new_id, subject, ${handle}, coalesce(display_name, ${handle}), bio, avatar_id, coalesce(is_private, false),
      coalesce(created_at, now()), coalesce(suspended, false) FROM newcomers ORDER BY new_id`);
  await session.run(`INSERT INTO user_keys (key, user_id)
    SELECT 's:' || subject, new_id FROM newcomers UNION ALL SELECT 'h:' || lower(${handle} COLLATE "C"), new_id FROM newcomers`);
  return count;
}

/** Fills the table `names` (name, id) for the given columns of `staged`, and returns how many accounts that created. */
export async function resolveNames(session: BulkSession, ...columns: string[]): Promise<number> {
  const named = columns.map((column) => `SELECT ${column} AS name, line FROM staged`).join(' UNION ALL ');
  await session.derive(
    'named',
    `SELECT name, min(line) AS line, 's:' || name AS key FROM (${named}) AS mentions GROUP BY name`,
  );
  const created = await createAccounts(
    session,
    `SELECT line, name AS subject, NULL::bigint AS id, NULL::text AS handle, NULL::text AS display_name, NULL::text AS bio,
      NULL::text AS avatar_id, NULL::boolean AS is_private, NULL::timestamptz AS created_at, NULL::boolean AS suspended
    FROM named LEFT JOIN user_keys USING (key) WHERE user_id IS NULL`,
  );
  await session.derive('names', 'SELECT name, user_id AS id FROM named JOIN user_keys USING (key)');
  return created;
}
