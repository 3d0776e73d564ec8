// Compares the counts by day with the index.
import { slicesOf } from '../process/batch.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { placeholders, toColumns, type Statement } from '../postgres/statement.ts';
import { firstKey, keySql, matchSql, namesIn, partsOf, type Association } from './association.ts';
import { recount } from './counts.ts';
import { byDay, DAY_MS } from './days.ts';

/** The first look counts at most this many links of a day. A day with more is a suspect, and is counted in steps. */
const MOST_AT_FIRST = 500;
const DAYS_AT_ONCE = 100;
const STEP = 20_000;

export interface TargetDay {
  target: string;
  day: number;
}

const valuesOfDay = ({ target, day }: TargetDay): unknown[] => [
  ...partsOf(target),
  day,
  new Date(day * DAY_MS),
  new Date((day + 1) * DAY_MS),
];

/** Gives the place, from 1, of each day that is a suspect. Citus cannot route it for a list, so there it takes one day. */
function defineFirstLook({ name, tables, target, counted }: Association): Statement<{ place: number }> {
  const types = [...target.map(({ type }) => type), 'int', 'timestamptz', 'timestamptz'];
  const isSuspect = (values: string[]): string => {
    const isOfTarget = target.map(({ index }, at) => `${index} = ${values[at]}`).join(' AND ');
    const [day, from, to] = values.slice(target.length);
    return `(SELECT count(*) = ${MOST_AT_FIRST}
        OR count(*) <> (SELECT coalesce(sum(count), 0) FROM ${tables.days} WHERE ${isOfTarget} AND day = ${day})
      FROM (SELECT 1 FROM ${tables.index} WHERE ${isOfTarget} AND state = ${counted} AND since >= ${from} AND since < ${to}
        LIMIT ${MOST_AT_FIRST}) AS links)`;
  };
  const parts = types.map((_type, at) => `part${at}`);
  const arrays = types.map((type, at) => `$${at + 1}::${type}[]`);
  return {
    name: `find-${name}-day-suspects`,
    text: `SELECT place::int FROM unnest(${arrays.join()}) WITH ORDINALITY AS given (${parts.join()}, place) WHERE ${isSuspect(parts)}`,
    sharded: `SELECT 1 AS place WHERE ${isSuspect(types.map((type, at) => `$${at + 1}::${type}`))}`,
  };
}

async function countLinks(
  { tables, actor, target, counted }: Association,
  tx: Transaction,
  { target: key, day }: TargetDay,
): Promise<number> {
  const order = ['since', ...namesIn(actor, 'index')];
  const text = `SELECT count(*) OVER ()::int AS count, since, ${keySql(actor, 'index')} AS actor FROM (
      SELECT ${order.join()} FROM ${tables.index} WHERE ${matchSql(target, 'index')} AND state = ${counted}
        AND since < $${target.length + 1} AND (${order.join()}) > (${placeholders(order.length, target.length + 2)})
      ORDER BY ${order.join()} LIMIT ${STEP}
    ) AS step ORDER BY ${order.map((column) => `${column} DESC`).join()} LIMIT 1`;
  const dayEnd = new Date((day + 1) * DAY_MS);
  let total = 0;
  for (let after = { since: new Date(day * DAY_MS), actor: firstKey(actor) }; ;) {
    const values = [...partsOf(key), dayEnd, after.since, ...partsOf(after.actor)];
    const [last] = await tx.query<{ count: number; since: Date; actor: string }>({ text }, ...values);
    total += last?.count ?? 0;
    if (last?.count !== STEP) return total;
    after = last;
  }
}

/** Returns the days whose counts are wrong. `gap` is how far the count is below the index rows. */
export async function auditDays<Day extends TargetDay>(
  association: Association,
  platform: Platform,
  days: Day[],
  repair: boolean,
): Promise<(Day & { gap: number })[]> {
  const { db } = platform;
  const firstLook = defineFirstLook(association);
  const wrong: (Day & { gap: number })[] = [];
  for (const some of slicesOf(days, db.isPlain ? DAYS_AT_ONCE : 1)) {
    const values = some.map(valuesOfDay);
    const found = await db.query(firstLook, ...(db.isPlain ? toColumns(values) : values.flat()));
    for (const suspect of found.flatMap(({ place }) => some[place - 1] ?? [])) {
      const key = `${suspect.target}:${suspect.day}`;
      const count = (tx: Transaction): Promise<number> => countLinks(association, tx, suspect);
      const { stored, real } = await recount(byDay(association), platform, key, repair, count);
      if (stored !== real) wrong.push({ ...suspect, gap: real - stored });
    }
  }
  return wrong;
}
