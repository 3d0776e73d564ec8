// Keeps each browser's subscription, and which events it has been sent. Several receivers can share the database.
import pg from 'pg';
import type { PushSubscription } from 'web-push';
import { settings } from './settings.ts';

export const MOST_BROWSERS = 10;

const pool = new pg.Pool({
  connectionString: settings.databaseUrl,
  connectionTimeoutMillis: 3000,
  query_timeout: 3000,
}).on('error', console.error);

export const createTables = (): Promise<unknown> =>
  pool.query(`SELECT pg_advisory_xact_lock(hashtext('push'));
    CREATE SCHEMA IF NOT EXISTS push;
    CREATE TABLE IF NOT EXISTS push.subscriptions (
      endpoint text PRIMARY KEY, user_id text NOT NULL, keys json NOT NULL, saved_at timestamptz NOT NULL DEFAULT now());
    CREATE INDEX IF NOT EXISTS subscriptions_by_user ON push.subscriptions (user_id);
    CREATE TABLE IF NOT EXISTS push.sent (
      endpoint text REFERENCES push.subscriptions ON DELETE CASCADE, event_id text, occurred_at timestamptz NOT NULL,
      PRIMARY KEY (endpoint, event_id))`);

/** A browser belongs to whoever has signed in on it last. An account keeps its latest browsers. */
export async function subscribe(userId: string, { endpoint, keys }: PushSubscription): Promise<void> {
  await pool.query(
    `INSERT INTO push.subscriptions (endpoint, user_id, keys) VALUES ($1, $2, $3)
      ON CONFLICT (endpoint) DO UPDATE SET user_id = $2, keys = $3, saved_at = now()`,
    [endpoint, userId, keys],
  );
  await pool.query(
    `DELETE FROM push.subscriptions WHERE endpoint IN
      (SELECT endpoint FROM push.subscriptions WHERE user_id = $1 ORDER BY saved_at DESC OFFSET ${MOST_BROWSERS})`,
    [userId],
  );
}

export const unsubscribe = (userId: string, endpoint: string): Promise<unknown> =>
  pool.query('DELETE FROM push.subscriptions WHERE user_id = $1 AND endpoint = $2', [userId, endpoint]);

export const eraseAccount = (userId: string): Promise<unknown> =>
  pool.query('DELETE FROM push.subscriptions WHERE user_id = $1', [userId]);

/** The account's browsers that have not been sent the event. */
export async function awaiting(userId: string, eventId: string): Promise<PushSubscription[]> {
  const { rows } = await pool.query<PushSubscription>(
    `SELECT endpoint, keys FROM push.subscriptions WHERE user_id = $1
      AND NOT EXISTS (SELECT FROM push.sent WHERE endpoint = subscriptions.endpoint AND event_id = $2)`,
    [userId, eventId],
  );
  return rows;
}

/** It also forgets the browser's events from before `oldest`, which are never sent again. */
export const markSent = (
  endpoint: string,
  event: { id: string; occurredAt: string },
  oldest: Date,
): Promise<unknown> =>
  pool.query(
    `WITH forgotten AS (DELETE FROM push.sent WHERE endpoint = $1 AND occurred_at < $4)
      INSERT INTO push.sent SELECT endpoint, $2, $3 FROM push.subscriptions WHERE endpoint = $1 ON CONFLICT DO NOTHING`,
    [endpoint, event.id, event.occurredAt, oldest],
  );

export const closeStore = (): Promise<void> => pool.end();
