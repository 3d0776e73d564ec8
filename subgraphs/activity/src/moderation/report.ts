// A report adds a row of its own, and one to a count. It writes the case only to open it, so a million reports of one post
// wait for nothing but their slot of that count.
import { hash, randomInt } from 'node:crypto';
import {
  checkText,
  columnsOf,
  DAY_MS,
  defineRateLimit,
  FairQueue,
  inWriteQueue,
  oncePer,
  Prisma,
  Refusal,
  write,
  WRITE_QUEUE_MS,
} from '@fanline/platform';
import type { Context, Platform, ReportRow, Sql, Statement, Transaction } from '@fanline/platform';
import {
  lockCases,
  moderationGate,
  openCase,
  readCase,
  requireWriter,
  type CaseKey,
  type Writing,
} from '@fanline/users';
import { reportMade } from './events.ts';
import { checkReason } from './settings.ts';
import { findTarget, noSuchTarget, requireTarget } from './targets.ts';

export const MOST_TEXT = 2000;
const SLOTS = 16;

const reportsPerHour = defineRateLimit('reports in an hour', 3600, (config) => config.REPORTS_PER_HOUR);

/** Reports get half of the connections that writes have, and targets take turns. So a flood of them holds up no other write. */
const placesOf = oncePer(({ config }: Platform) => {
  const all = Math.floor(config.DATABASE_POOL_SIZE / 4);
  return new FairQueue<string>({
    name: 'reports',
    all,
    each: all,
    longestWaitMs: WRITE_QUEUE_MS,
    isPatient: true,
  });
});

type ReportKey = Pick<ReportRow, 'ownerId' | 'targetId' | 'reporterId'>;

const readByKey: Statement<ReportRow> = {
  name: 'read-report',
  text: `SELECT ${columnsOf(Prisma.ReportScalarFieldEnum, 'reports')} FROM reports
    WHERE owner_id = $1 AND target_id = $2 AND reporter_id = $3`,
};

const readReport = async (sql: Sql, key: ReportKey): Promise<ReportRow | undefined> =>
  (await sql.query(readByKey, key.ownerId, key.targetId, key.reporterId))[0];

const save: Statement<object> = {
  name: 'save-report',
  text: `INSERT INTO reports (owner_id, target_id, reporter_id, reason, text, digest, created_at, round) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
    ON CONFLICT (owner_id, target_id, reporter_id) DO UPDATE SET reason = excluded.reason, text = excluded.text, digest = excluded.digest,
      created_at = excluded.created_at, round = excluded.round WHERE reports.round < excluded.round RETURNING 1`,
};

const keepContent: Statement<never> = {
  name: 'keep-reported-content',
  text: 'INSERT INTO reported_contents (owner_id, target_id, digest, content) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING',
};

const add: Statement<never> = {
  name: 'add-to-report-counts',
  text: `INSERT INTO report_counts (owner_id, target_id, reason, slot, count) VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (owner_id, target_id, reason, slot) DO UPDATE SET count = report_counts.count + excluded.count`,
};

/** The rows are locked in one order, so that two reports cannot deadlock. */
export async function addToCounts(
  tx: Transaction,
  key: CaseKey,
  moves: [reason: string, amount: number][],
): Promise<void> {
  const slot = randomInt(SLOTS);
  for (const [reason, amount] of moves.toSorted(([a], [b]) => (a < b ? -1 : 1)))
    await tx.query(add, key.ownerId, key.targetId, reason, slot, amount);
}

type NewReport = Omit<ReportRow, 'round'>;

/** A report that has been decided may be made again if something is new, or a day later. */
const isRepeat = (earlier: ReportRow, report: NewReport, round: number): boolean =>
  earlier.round === round ||
  (earlier.reason === report.reason &&
    earlier.digest === report.digest &&
    report.createdAt.getTime() - earlier.createdAt.getTime() < DAY_MS);

async function store(
  { tx, emit }: Writing,
  report: NewReport,
  content: string,
  spaceIds: bigint[],
): Promise<void> {
  const { ownerId, targetId, reporterId, reason, text, digest, createdAt } = report;
  if (!(await lockCases(tx, [ownerId, reporterId], 'shared'))) throw noSuchTarget();
  const [found, earlier] = [await readCase(tx, report), await readReport(tx, report)];
  const { round } = found;
  if (earlier && isRepeat(earlier, report, round)) return;
  // The same report may be on its way through another process.
  if (
    (await tx.query(save, ownerId, targetId, reporterId, reason, text, digest, createdAt, round)).length === 0
  )
    return;
  await tx.query(keepContent, ownerId, targetId, digest, content);
  await openCase(tx, found, spaceIds);
  if (earlier?.reason !== reason)
    await addToCounts(
      tx,
      report,
      earlier
        ? [
            [earlier.reason, -1],
            [reason, 1],
          ]
        : [[reason, 1]],
    );
  emit(reportMade, reporterId, { target: targetId, reason, round });
}

export async function report(
  context: Context,
  args: { targetId: string; reason: string; text?: string | null },
): Promise<void> {
  const { platform } = context;
  const { id: reporterId } = await requireWriter(context);
  const [reason, text] = [
    checkReason(platform.config, args.reason),
    args.text ? checkText('text', args.text, MOST_TEXT) : null,
  ];
  await moderationGate(platform);
  const key = requireTarget(args.targetId);
  const [{ ownerId, targetId }, found] = [key, await findTarget(context, key)];
  const earlier = await readReport(platform.db, { ownerId, targetId, reporterId });
  if (!found?.mayReport) {
    // The first attempt may have had it removed.
    if (earlier) return;
    throw noSuchTarget();
  }
  if (found.isOwn) throw new Refusal('FORBIDDEN', 'Nobody can report what is their own');
  const content = JSON.stringify(await found.content());
  const row = {
    ownerId,
    targetId,
    reporterId,
    reason,
    text,
    digest: digestOf(content),
    createdAt: new Date(),
  };
  if (earlier && isRepeat(earlier, row, (await readCase(platform.db, key)).round)) return;
  await reportsPerHour(context, String(reporterId));
  await inWriteQueue(platform, reporterId, async () => {
    const release = await placesOf(platform).take(targetId);
    await write(platform, (tx, emit) => store({ tx, emit }, row, content, found.spaceIds)).finally(release);
  });
}

export const digestOf = (content: string): string => hash('sha256', content, 'base64url');
