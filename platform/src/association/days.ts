// An association with a table of `days` also counts each target's actors by the UTC day on which their links began. Its
// index then has the column `since_before`. Those counts serve the inbox, and are kept as long as its items.
import type { Config } from '../config.ts';
import { oncePer } from '../once-per.ts';
import type { Platform } from '../platform.ts';
import type { Expiry } from '../postgres/expiry.ts';
import { matchSql, namesIn, partsOf, type Association } from './association.ts';
import { addToCounts, REPAIR_SLOT } from './counts.ts';

export const DAY_MS = 86_400_000;

/** Days since 1970. */
export const dayOf = (time: Date): number => Math.floor(time.getTime() / DAY_MS);
export const daySql = (time: string): string => `floor(extract(epoch FROM ${time}) / ${DAY_MS / 1000})::int`;

export const firstCountedDay = ({ INBOX_DAYS }: Config): number => dayOf(new Date()) - INBOX_DAYS - 1;

/** The counts by day, as those of an association whose targets end with the day. It serves for nothing but counts. */
export const byDay = oncePer((association: Association): Association => ({
  ...association,
  name: `${association.name}-day`,
  tables: { ...association.tables, counts: association.tables.days },
  target: [...association.target, { type: 'int', authority: 'day', index: 'day' }],
}));

export const expiryOfDays = (association: Association): Expiry => ({
  key: [...namesIn(byDay(association).target, 'index'), 'slot'],
  column: 'day',
  before: firstCountedDay,
});

/** How far a day's count is below its index rows. Both change in one transaction, so one statement sees a true gap. */
export async function auditDay(
  association: Association,
  { db }: Platform,
  { target, day }: { target: string; day: number },
  repair: boolean,
): Promise<number> {
  const { name, tables, counted } = association;
  const isOfTarget = matchSql(association.target, 'index');
  const [dayAt, from, to] = [1, 2, 3].map((at) => `$${association.target.length + at}`);
  const text = `SELECT ((SELECT count(*) FROM ${tables.index}
      WHERE ${isOfTarget} AND state = ${counted} AND since >= ${from} AND since < ${to})
    - (SELECT coalesce(sum(count), 0) FROM ${tables.days} WHERE ${isOfTarget} AND day = ${dayAt}))::int AS gap`;
  const values = [...partsOf(target), day, new Date(day * DAY_MS), new Date((day + 1) * DAY_MS)];
  const measure = async (sql: Pick<typeof db, 'query'>): Promise<number> =>
    (await sql.query<{ gap: number }>({ name: `audit-${name}-day`, text }, ...values))[0]?.gap ?? 0;

  const gap = await measure(db);
  if (gap !== 0 && repair)
    await db.transaction(
      async (tx) =>
        addToCounts(byDay(association), tx, new Map([[`${target}:${day}`, await measure(tx)]]), REPAIR_SLOT),
      { isolationLevel: 'RepeatableRead' },
    );
  return gap;
}
