// Keeps the answers, and how far the event log has been read, in Postgres. Fanline's ids are stored as text.
import pg from 'pg';

const connectionString = process.env.RSVPS_DATABASE_URL;
if (!connectionString) throw new Error('Set RSVPS_DATABASE_URL to the address of a Postgres database');

const pool = new pg.Pool({ connectionString, connectionTimeoutMillis: 3000, query_timeout: 3000 });
pool.on('error', console.error);

export const createTables = (): Promise<unknown> =>
  pool.query(`SELECT pg_advisory_xact_lock(hashtext('rsvps'));
    CREATE SCHEMA IF NOT EXISTS rsvps;
    CREATE TABLE IF NOT EXISTS rsvps.answers (
      post_id text, guest_id text, host_id text NOT NULL, answer text NOT NULL,
      answered_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (post_id, guest_id));
    CREATE INDEX IF NOT EXISTS answers_by_guest ON rsvps.answers (guest_id, answered_at);
    CREATE INDEX IF NOT EXISTS answers_by_host ON rsvps.answers (host_id);
    CREATE TABLE IF NOT EXISTS rsvps.cursors (name text PRIMARY KEY, cursor text)`);

export const saveAnswer = (
  postId: string,
  guestId: string,
  hostId: string,
  answer: string,
): Promise<unknown> =>
  pool.query(
    `INSERT INTO rsvps.answers (post_id, guest_id, host_id, answer) VALUES ($1, $2, $3, $4)
      ON CONFLICT (post_id, guest_id) DO UPDATE SET answer = $4, answered_at = now()`,
    [postId, guestId, hostId, answer],
  );

export interface Rsvps {
  goingCount: number;
  maybeCount: number;
  mine: string | null;
}

/** A row for each of the posts, in their order. */
export async function readRsvps(postIds: readonly string[], callerId: string | null): Promise<Rsvps[]> {
  const { rows } = await pool.query<Rsvps>(
    `SELECT count(*) FILTER (WHERE answer = 'GOING')::int AS "goingCount",
        count(*) FILTER (WHERE answer = 'MAYBE')::int AS "maybeCount",
        min(answer) FILTER (WHERE guest_id = $2) AS mine
      FROM unnest($1::text[]) WITH ORDINALITY AS wanted (post_id, place) LEFT JOIN rsvps.answers USING (post_id)
      GROUP BY place ORDER BY place`,
    [postIds, callerId],
  );
  return rows;
}

const readIds = async (sql: string, value: string | null): Promise<string[]> =>
  (await pool.query<{ id: string }>(sql, [value])).rows.map(({ id }) => id);

export const readGoingTo = (guestId: string | null): Promise<string[]> =>
  readIds(
    `SELECT post_id AS id FROM rsvps.answers WHERE guest_id = $1 AND answer = 'GOING'
      ORDER BY answered_at DESC LIMIT 100`,
    guestId,
  );

/** The next 100 of the posts and guests that have a row. */
export const readIdsAfter = (id: string): Promise<string[]> =>
  readIds(
    `(SELECT DISTINCT post_id AS id FROM rsvps.answers WHERE post_id > $1 ORDER BY id LIMIT 100) UNION
      (SELECT DISTINCT guest_id AS id FROM rsvps.answers WHERE guest_id > $1 ORDER BY id LIMIT 100) ORDER BY id LIMIT 100`,
    id,
  );

/** Takes the ids of posts and of accounts alike. A deleted account is one event, with none for each of its posts. */
export const erase = (ids: string[]): Promise<unknown> =>
  pool.query('DELETE FROM rsvps.answers WHERE post_id = ANY($1) OR guest_id = ANY($1) OR host_id = ANY($1)', [
    ids,
  ]);

export const readCursor = async (): Promise<string | undefined> =>
  (await pool.query<{ cursor: string }>(`SELECT cursor FROM rsvps.cursors WHERE name = 'log'`)).rows[0]
    ?.cursor;

export const saveCursor = (cursor: string | null): Promise<unknown> =>
  pool.query(`INSERT INTO rsvps.cursors VALUES ('log', $1) ON CONFLICT (name) DO UPDATE SET cursor = $1`, [
    cursor,
  ]);
