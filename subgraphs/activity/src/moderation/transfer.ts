// The kinds of file for reports, decisions and cases. One person's export must not tell who has reported them or decided, nor
// that anyone has reported them. So it has no cases, no rounds and no numbers.
import { checkText, type BulkSession, type Transfer } from '@fanline/platform';
import {
  checkMessage,
  checkStoredLabels,
  isNotDeletedSql,
  JOINED,
  OWNER,
  parseSpaceId,
  parseUserId,
  publicSpaceIdSql,
  STAFF_QUEUE,
  STATE_AFTER,
} from '@fanline/users';
import { BOOLEAN, defineRecords, optional, parsed, TEXT, TIME, type Column } from './bulk.ts';
import { digestOf, MOST_TEXT } from './report.ts';
import { REASON_SHAPE } from './settings.ts';

const ACTIONS = ['DISMISS', 'LABEL', ...Object.keys(STATE_AFTER), 'RESTORE'];

const matching = (shape: RegExp, expected: string): Column =>
  parsed(TEXT.type, expected, (text) => (shape.test(text) ? text : null));

const COUNTER: Column = { ...matching(/^[1-9]\d{0,8}$/, 'a whole number from 1'), type: 'integer' };
// REPORT_REASONS may have been others then.
const REASON = matching(REASON_SHAPE, 'a word of up to 32 letters, digits, _ and -');
const DIGEST = matching(/^[\w-]{43}$/, 'as an export writes it');

const LABELS: Column = { type: 'text[]', read: (row, name) => checkStoredLabels(name, row.list(name)) };

/** An erasure may not have come to an account's words yet. OFFSET 0 makes Citus gather the accounts first. */
const isAliveSql = (id: string): string => `${id} NOT IN (SELECT id FROM users WHERE deleted OFFSET 0)`;

const words = (name: string): Column =>
  optional(parsed('text', 'text', (text) => checkText(name, text, MOST_TEXT)));

const account = (stored: string): Column => ({
  stored,
  exportSql: (id) => `'u' || ${id}`,
  ...parsed('bigint', "an account's id in the API", (text) => parseUserId(text)),
});

function isJson(text: string): boolean {
  try {
    return JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

/** A report or an appeal outlives its writer, but its text does not. */
const checkWriters =
  (writer: string, text: string, what: string) =>
  async (session: BulkSession): Promise<void> => {
    await session.derive('writers', `SELECT line, deleted FROM staged JOIN users ON id = ${writer}_id`);
    await session.run(
      `UPDATE staged SET ${text} = NULL FROM writers WHERE staged.line = writers.line AND deleted`,
    );
    await session.reject(`SELECT line, '${writer} names no account here, so the ${what} can have no text'
    FROM staged LEFT JOIN writers USING (line) WHERE deleted IS NULL AND ${writer}_id IS NOT NULL AND ${text} IS NOT NULL`);
  };

/** One statement has one snapshot, so the gaps hold whatever is reported meanwhile. */
async function recountReports(session: BulkSession): Promise<void> {
  const key = 'owner_id, target_id, reason';
  await session.derive(
    'gaps',
    `SELECT ${key}, sum(amount) AS gap FROM (SELECT ${key}, 1 AS amount FROM reports UNION ALL SELECT ${key}, -count FROM report_counts) AS amounts
    WHERE ${isNotDeletedSql('owner_id')} GROUP BY ${key} HAVING sum(amount) <> 0`,
  );
  await session.run(`INSERT INTO report_counts (${key}, slot, count) SELECT ${key}, 0, gap FROM gaps ORDER BY ${key}
    ON CONFLICT (${key}, slot) DO UPDATE SET count = report_counts.count + excluded.count`);
}

const reports = defineRecords({
  name: 'reports',
  columns: {
    reporter: account('reporter_id'),
    reason: REASON,
    text: {
      ...words('text'),
      exportSql: (text) => `CASE WHEN ${isAliveSql('reporter_id')} THEN ${text} END`,
    },
    created_at: TIME,
    round: COUNTER,
    digest: DIGEST,
  },
  prepare: checkWriters('reporter', 'text', 'report'),
  finish: recountReports,
  own: {
    columns: ['reason', 'text', 'created_at'],
    where: (id) => `num_nulls(reporter_id) = 0 AND reporter_id = ${id}`,
  },
});

const reportedContents = defineRecords({
  name: 'reported_contents',
  columns: {
    digest: DIGEST,
    content: parsed('text', 'the JSON text that digest was made from', (text, row) =>
      isJson(text) && digestOf(text) === row.text('digest') ? text : null,
    ),
  },
});

const decisions = defineRecords({
  name: 'decisions',
  columns: {
    number: COUNTER,
    action: matching(new RegExp(`^(${ACTIONS.join('|')})$`), `one of ${ACTIONS.join(', ')}`),
    reason: optional(REASON),
    message: optional({ type: 'text', read: (row, name) => checkMessage(row.text(name)) }),
    labels: LABELS,
    held_labels: LABELS,
    check_labels: LABELS,
    lifted: optional(matching(/^(CLEAR|HELD|LIMITED|REMOVED|SUSPENDED)$/, 'a state, such as REMOVED')),
    until: optional(TIME),
    decided_at: TIME,
    staff: optional(TEXT),
    moderator: optional(account('moderator_id')),
    in_force: BOOLEAN,
    is_told: BOOLEAN,
    appeal: {
      ...words('appeal'),
      // Another of a space's owners may have written it.
      exportSql: (text, id) =>
        `CASE WHEN appellant_id IS NULL OR ${id ? `appellant_id = ${id}` : isAliveSql('appellant_id')} THEN ${text} END`,
    },
    appellant: optional(account('appellant_id')),
    appeal_round: optional(COUNTER),
  },
  fixed: ['action', 'decided_at'],
  prepare: checkWriters('appellant', 'appeal', 'appeal'),
  own: {
    columns: ['action', 'reason', 'message', 'labels', 'until', 'decided_at', 'in_force', 'appeal'],
    // OFFSET 0 makes Citus gather the spaces first.
    where: (id) => `is_told AND owner_id IN (SELECT ${id} UNION ALL
      (SELECT space_id FROM memberships WHERE user_id = ${id} AND state = ${JOINED} AND role = ${OWNER} OFFSET 0))`,
  },
});

const cases = defineRecords({
  name: 'cases',
  columns: {
    queue: {
      stored: 'space_id',
      exportSql: (id) => `CASE ${id} WHEN ${STAFF_QUEUE} THEN 'staff' ELSE ${publicSpaceIdSql(id)} END`,
      ...parsed('bigint', "staff, or a space's id in the API", (text) =>
        text === 'staff' ? STAFF_QUEUE : parseSpaceId(text),
      ),
    },
    is_open: BOOLEAN,
    since: TIME,
    round: COUNTER,
  },
  // The file knows better whether the case of a held post is open.
  prepare: (session) =>
    session.run(`DELETE FROM imported_holds USING staged
      WHERE imported_holds.owner_id = staged.owner_id AND imported_holds.target_id = staged.target_id AND space_id = ${STAFF_QUEUE}`),
});

export const transfers: Transfer[] = [reports, reportedContents, decisions, cases];
