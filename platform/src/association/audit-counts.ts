import { defineSumComparison } from '../audit/sums.ts';
import type { Audit, Difference } from '../audit/audit.ts';
import type { Transaction } from '../postgres/database.ts';
import { placeholders } from '../postgres/statement.ts';
import {
  firstKey,
  keySql,
  matchSql,
  namesIn,
  NONE,
  ownerOf,
  partsOf,
  type Association,
} from './association.ts';
import { recount } from './counts.ts';

/** No statement counts more index rows than this. */
const STEP = 20_000;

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

export function defineCountAudit(association: Association): Audit {
  const { name, tables, target, counted } = association;
  const key = namesIn(target, 'index');
  const findSuspects = defineSumComparison(
    { table: tables.index, key, amounts: [`(state = ${counted})::int`], where: `state <> ${NONE}` },
    { table: String(tables.counts), key, amounts: ['count'] },
  );
  return async (platform, userIds, repair) => {
    const differences: Difference[] = [];
    const first = `${userIds[0]}${target.length > 1 ? `:${firstKey(target.slice(1))}` : ''}`;
    for await (const suspect of findSuspects(platform, first, userIds.at(-1))) {
      const count = (tx: Transaction): Promise<number> => countIndexRows(association, tx, suspect);
      const { stored, real } = await recount(association, platform, suspect, repair, count);
      const detail = `stored ${stored}, counted ${real}${target.length > 1 ? ` for ${suspect}` : ''}`;
      if (stored !== real) differences.push({ kind: `${name}-count`, userId: ownerOf(suspect), detail });
    }
    return differences;
  };
}
