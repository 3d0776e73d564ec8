// Any worker may append, but only one at a time, and it numbers its events while it holds the lock. So positions rise in
// the order of commits, and a reader never passes one that is yet to come. The lock, the rows and the commit travel in
// one round trip, so a worker that stalls cannot keep the lock.
import { hash } from 'node:crypto';
import {
  currentScope,
  EVENT_LOG_LOCK,
  toColumns,
  toJson,
  traceparentIn,
  type Platform,
  type Statement,
  type Subscriber,
} from '@fanline/platform';
import { publicPostId, readPostRow, type PostKey } from '@fanline/posts';
import { bulkAmong } from './bulk.ts';
import { changeIn, LOGGED_KINDS, type Change } from './changes.ts';
import { NOW_POSITION_SQL } from './position.ts';
import { PLACES_SQL, readSpacesOf, spaceIdsOf, spacesSql } from './spaces.ts';
import { subjectsOf } from './subjects.ts';

const lock: Statement<object> = {
  name: 'lock-event-log',
  text: `SELECT pg_advisory_xact_lock(${EVENT_LOG_LOCK})`,
};

const COLUMNS = `id, type, occurred_at, version, user_id, target_id, post_id, detail, staff, traceparent, item_key, is_bulk,
  user_subject, target_subject, post_client_id, spaces`;

/** The reads of up to this many changes may run under the lock. */
const FEW = 10;

/** `rows` is a FROM clause with those columns and an `ordinality`. */
const insertSql = (rows: string): string => `INSERT INTO change_events (position, ${COLUMNS})
  SELECT (SELECT greatest((SELECT max(position) FROM change_events), expired_up_to, ${NOW_POSITION_SQL}) FROM change_log)
    + ordinality, ${COLUMNS}
  FROM ${rows} ON CONFLICT (id) DO NOTHING`;

const GIVEN = 'json_populate_recordset(NULL::change_events, $1::json) WITH ORDINALITY AS given';

const insert: Statement<object> = { name: 'append-events', text: insertSql(GIVEN) };

const subjectSql = (id: string): string => `(SELECT nullif(subject, '') FROM users WHERE users.id = ${id})`;

/** Finds the subjects, the client ids and the spaces itself. If one of the accounts has been deleted, it appends nothing and gives a row. */
const insertIfLive: Statement<object> = {
  name: 'append-events-of-live',
  text: `WITH found AS (
      SELECT ordinality, id, type, occurred_at, version, user_id, target_id, post_id, detail, staff, traceparent, item_key, is_bulk,
        ${subjectSql('user_id')} AS user_subject, ${subjectSql('target_id')} AS target_subject,
        coalesce(post_client_id, client_id) AS post_client_id,
        ${spacesSql('coalesce(($4::text[])[ordinality]::bigint[], placed_in)')} AS spaces
      FROM ${GIVEN} LEFT JOIN LATERAL (SELECT client_id, ${PLACES_SQL} AS placed_in FROM posts
        WHERE author_id = ($2::bigint[])[ordinality] AND posts.id = ($3::bigint[])[ordinality] OFFSET 0) AS post ON true
    ), gone AS (SELECT FROM found WHERE num_nulls(user_subject, target_subject) > num_nulls(user_id, target_id)
    ), appended AS (${insertSql('found WHERE NOT EXISTS (SELECT FROM gone)')}) SELECT FROM gone`,
};

/** The same for each delivery of one change, which is how the log holds it once. So its recipe is a data format. */
function idOf({ type, userId, targetId, post, spaceId, detail, version }: Change): string {
  const identity = [type, userId, targetId, post && publicPostId(post), detail, version].join(' ');
  return `e${hash('sha256', spaceId ? `${identity} ${spaceId}` : identity, 'base64url').slice(0, 22)}`;
}

/** The post whose row must tell its client id or its spaces. */
const postToRead = (change: Change): PostKey | null =>
  change.post && (change.postClientId === undefined || !spaceIdsOf(change)) ? change.post : null;

const toRow = (platform: Platform, change: Change, bulk: Set<Change>): object => ({
  id: idOf(change),
  type: change.type,
  occurred_at: change.occurredAt,
  version: change.version,
  user_id: change.userId,
  target_id: change.targetId,
  post_id: change.post && publicPostId(change.post),
  post_client_id: change.postClientId,
  detail: change.detail,
  staff: change.staff,
  traceparent: traceparentIn(currentScope(platform), change),
  item_key: change.itemKey,
  is_bulk: bulk.has(change),
});

/** `rows` is a JSON list, with the log's columns. */
export const appendRows = ({ db }: Platform, rows: string): Promise<unknown> =>
  db.commitAfter([[lock]], [insert, rows]);

/** False if it has appended nothing. Citus could not join the log to accounts and posts. */
async function appendAtOnce(platform: Platform, changes: Change[], bulk: Set<Change>): Promise<boolean> {
  if (!platform.db.isPlain || changes.length > FEW) return false;
  const rows = toJson(changes.map((change) => toRow(platform, change, bulk)));
  const posts = toColumns(changes.map(postToRead).map((post) => [post?.authorId, post?.id]));
  const spaceIds = changes.map(spaceIdsOf).map((ids) => ids && `{${ids.join()}}`);
  return (await platform.db.commitAfter([[lock]], [insertIfLive, rows, ...posts, spaceIds])).length === 0;
}

async function readAndAppend(platform: Platform, changes: Change[], bulk: Set<Change>): Promise<void> {
  const accountIds = new Set(
    changes.flatMap(({ userId, targetId }) => [userId ?? [], targetId ?? []].flat()),
  );
  const [subjectOf, posts] = await Promise.all([
    subjectsOf(platform, [...accountIds]),
    Promise.all(changes.map(postToRead).map(async (post) => post && readPostRow(platform, post))),
  ]);
  const spaces = await Promise.all(
    changes.map((change, index) => readSpacesOf(platform, change, posts[index] ?? null)),
  );
  const rows = changes.map((change, index) =>
    Object.assign(toRow(platform, change, bulk), {
      user_subject: subjectOf(change.userId, change.occurredAt),
      target_subject: subjectOf(change.targetId, change.occurredAt),
      post_client_id: change.postClientId ?? posts[index]?.clientId,
      spaces: spaces[index],
    }),
  );
  await appendRows(platform, toJson(rows));
}

export const appendToLog: Subscriber = {
  name: 'append-to-log',
  kinds: LOGGED_KINDS,
  async handle(platform, events) {
    if (platform.config.EVENT_DAYS === 0) return;
    const oldestFirst = events.toSorted((a, b) => a.createdAt.getTime() - b.createdAt.getTime());
    const changes = oldestFirst.map(changeIn);
    const bulk = await bulkAmong(platform, changes);
    if (!(await appendAtOnce(platform, changes, bulk))) await readAndAppend(platform, changes, bulk);
  },
};
