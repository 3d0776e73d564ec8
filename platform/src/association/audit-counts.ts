import type { Audit, Difference } from '../audit.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { placeholders, type Statement } from '../postgres/statement.ts';
import { firstKey, keySql, matchSql, namesIn, ownerOf, partsOf, type Association } from './association.ts';
import { addToCounts, REPAIR_SLOT } from './counts.ts';

/** No statement counts more index rows than this. */
const STEP = 20_000;

type Counted = { target: string; count: number };

/** The targets of a run of accounts whose counts differ from their index rows, or have more of those than a step reaches. */
async function* findSuspects(
  { name, tables, target, counted }: Association,
  { db }: Platform,
  userIds: bigint[],
): AsyncGenerator<string> {
  const columns = namesIn(target, 'index');
  const key = `(${columns.join()})`;
  const isNext = `${columns[0]} <= $1 AND ${key} > (${placeholders(columns.length, 2)})`;
  const perTarget = (count: string, from: string): string =>
    `SELECT ${keySql(target, 'index')} AS target, ${count}::int AS count FROM ${from} GROUP BY ${columns.join()} ORDER BY ${columns.join()}`;
  const readIndexed: Statement<Counted> = {
    name: `count-${name}-step`,
    text: perTarget(
      'count(*)',
      `(SELECT ${columns.join()} FROM ${tables.index} WHERE ${isNext} AND state = ${counted} ORDER BY ${columns.join()} LIMIT ${STEP}) AS step`,
    ),
  };
  const first = userIds[0] ?? 0n;
  let after = target.length > 1 ? `${first}:${firstKey(target.slice(1))}` : String(first - 1n);
  for (;;) {
    const values = [userIds.at(-1), ...partsOf(after)];
    const indexed = await db.query(readIndexed, ...values);
    const cutAt =
      indexed.reduce((sum, { count }) => sum + count, 0) === STEP ? indexed.pop()?.target : undefined;
    const isBeforeCut = cutAt ? `AND ${key} < (${placeholders(columns.length, values.length + 1)})` : '';
    const text = perTarget('sum(count)', `${tables.counts} WHERE ${isNext} ${isBeforeCut}`);
    const stored = await db.query<Counted>({ text }, ...values, ...(cutAt ? partsOf(cutAt) : []));
    const gaps = new Map(stored.map((row) => [row.target, row.count]));
    for (const row of indexed) gaps.set(row.target, (gaps.get(row.target) ?? 0) - row.count);
    for (const [suspect, gap] of gaps) if (gap !== 0) yield suspect;
    if (!cutAt) return;
    yield (after = cutAt);
  }
}

async function countIndexRows(
  { tables, actor, target, counted }: Association,
  tx: Transaction,
  key: string,
): Promise<number> {
  const order = namesIn(actor, 'index').join();
  const text = `SELECT count::int, actor FROM (
      SELECT count(*) FILTER (WHERE state = ${counted}) OVER () AS count, count(*) OVER () = row_number() OVER (ORDER BY ${order}) AS is_last,
        ${keySql(actor, 'index')} AS actor
      FROM (SELECT ${order}, state FROM ${tables.index} WHERE ${matchSql(target, 'index')}
        AND (${order}) > (${placeholders(actor.length, target.length + 1)}) ORDER BY ${order} LIMIT ${STEP}) AS step
    ) AS counted WHERE is_last`;
  let total = 0;
  for (let after = firstKey(actor); ;) {
    const [step] = await tx.query<{ count: number; actor: string }>(
      { text },
      ...partsOf(key),
      ...partsOf(after),
    );
    if (!step) return total;
    total += step.count;
    after = step.actor;
  }
}

/** The index and the counts change in one transaction, so their difference in one snapshot holds whatever is written meanwhile. */
function check(
  association: Association,
  { db }: Platform,
  key: string,
  repair: boolean,
): Promise<Difference[]> {
  const { name, tables, target } = association;
  const text = `SELECT coalesce(sum(count), 0)::int AS count FROM ${tables.counts} WHERE ${matchSql(target, 'index')}`;
  return db.transaction(
    async (tx) => {
      const stored = (await tx.query<{ count: number }>({ text }, ...partsOf(key)))[0]?.count ?? 0;
      const real = await countIndexRows(association, tx, key);
      if (stored === real) return [];
      if (repair) await addToCounts(association, tx, new Map([[key, real - stored]]), REPAIR_SLOT);
      const detail = `stored ${stored}, counted ${real}${target.length > 1 ? ` for ${key}` : ''}`;
      return [{ kind: `${name}-count`, userId: ownerOf(key), detail }];
    },
    { isolationLevel: 'RepeatableRead', timeout: 3_600_000 },
  );
}

export function defineCountAudit(association: Association): Audit {
  return async (platform, userIds, repair) => {
    const differences: Difference[] = [];
    for await (const target of findSuspects(association, platform, userIds))
      differences.push(...(await check(association, platform, target, repair)));
    return differences;
  };
}
