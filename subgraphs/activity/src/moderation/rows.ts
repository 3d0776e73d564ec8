// The reads of one target's rows. A page's calls are sent together.
import {
  columnsOf,
  defineRead,
  Prisma,
  type CaseRow,
  type Context,
  type DecisionRow,
} from '@fanline/platform';
import { CASE_COLUMNS, STAFF_QUEUE, type CaseKey } from '@fanline/users';

export const [MOST_REPORTS, MOST_DECISIONS] = [10, 50];

const OF_TARGET = 'owner_id = :ownerId AND target_id = :targetId';

function defineTargetRead<Row extends object>(
  name: string,
  text: string,
): (context: Context, key: CaseKey, number?: number) => Promise<Row[]> {
  const types = { ownerId: 'bigint', targetId: 'text', number: 'int' };
  const read = defineRead<Row>({ name, types, text, ofEach: true, mostCalls: 100, isShort: true });
  return ({ platform }, { ownerId, targetId }, number = 0) =>
    read(platform.db, { ownerId, targetId, number });
}

export const loadStaffRow = defineTargetRead<CaseRow>(
  'read-case',
  `SELECT ${CASE_COLUMNS} FROM cases WHERE ${OF_TARGET} AND space_id = ${STAFF_QUEUE}`,
);

const DECISIONS = `SELECT ${columnsOf(Prisma.DecisionScalarFieldEnum, 'decisions')} FROM decisions WHERE ${OF_TARGET}`;

export const loadStanding = defineTargetRead<DecisionRow>(
  'read-standing-decisions',
  `${DECISIONS} AND (in_force OR held_labels <> '{}') IS TRUE ORDER BY number`,
);
export const loadDecision = defineTargetRead<DecisionRow>(
  'read-decision',
  `${DECISIONS} AND number = :number`,
);
/** The decision that last removed it, or that brought it back. */
export const loadLastRemoval = defineTargetRead<DecisionRow>(
  'read-last-removal',
  `${DECISIONS} AND (action = 'REMOVE' OR lifted = 'REMOVED') ORDER BY number DESC LIMIT 1`,
);
export const loadHistory = defineTargetRead<DecisionRow>(
  'read-decisions',
  `${DECISIONS} AND action <> 'HOLD' ORDER BY number DESC LIMIT ${MOST_DECISIONS}`,
);

export const loadReasons = defineTargetRead<{ reason: string; count: number }>(
  'read-report-counts',
  `SELECT reason, sum(count)::int AS count FROM report_counts WHERE ${OF_TARGET} GROUP BY reason HAVING sum(count) > 0 ORDER BY 2 DESC, 1`,
);

export interface StoredReport {
  reporterId: bigint;
  reason: string;
  text: string | null;
  createdAt: Date;
  content: string | null;
}

const REPORTS = `FROM reports WHERE ${OF_TARGET} AND num_nulls(round) = 0`;

const loadLatestAndOpening = defineTargetRead<StoredReport>(
  'read-latest-reports',
  `SELECT reporter_id AS "reporterId", reason, text, created_at AS "createdAt",
      (SELECT content FROM reported_contents WHERE ${OF_TARGET} AND digest = chosen.digest) AS content
    FROM ((SELECT * ${REPORTS} ORDER BY round DESC, created_at DESC, reporter_id DESC LIMIT ${MOST_REPORTS})
      UNION (SELECT * ${REPORTS} AND round = (SELECT max(round) ${REPORTS}) ORDER BY created_at, reporter_id LIMIT 1)) AS chosen
    ORDER BY round DESC, created_at DESC, reporter_id DESC`,
);

/** The one that opened the case is always among them. Else an author could edit the post, and have friends report that. */
export async function loadReports(context: Context, key: CaseKey): Promise<StoredReport[]> {
  const rows = await loadLatestAndOpening(context, key);
  return rows.length > MOST_REPORTS ? rows.toSpliced(-2, 1) : rows;
}
