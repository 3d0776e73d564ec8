import type { Audit, Difference } from '../audit.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { placeholders, type Statement } from '../postgres/statement.ts';
import { firstKey, keySql, matchSql, namesIn, ownerOf, partsOf, type Association } from './association.ts';
import { addToCounts, REPAIR_SLOT } from './counts.ts';

/** No statement counts more index rows than this for one account. */
const STEP = 20_000;

/** The targets of the accounts in $1 whose count may be wrong: it differs from the rows in the first step, or fills that step. */
function suspectsOf({ name, tables, target, counted }: Association): Statement<{ target: string }> {
  const columns = namesIn(target, 'index');
  const key = keySql(target, 'index');
  return {
    name: `find-${name}-count-suspects`,
    text: `SELECT target FROM (
        SELECT ${key} AS target, count AS stored, 0 AS indexed FROM ${tables.counts}
          WHERE ${columns[0]} = ANY($1::bigint[])
        UNION ALL SELECT target, 0, indexed FROM users, LATERAL (
          SELECT ${key} AS target, count(*) AS indexed FROM (SELECT ${columns.join()} FROM ${tables.index}
            WHERE ${columns[0]} = users.id AND state = ${counted} LIMIT ${STEP}) AS step GROUP BY 1
        ) AS counted WHERE users.id = ANY($1::bigint[])
      ) AS sides GROUP BY target HAVING sum(stored) <> sum(indexed) OR sum(indexed) = ${STEP}`,
  };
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
  const findSuspects = suspectsOf(association);
  return async (platform, userIds, repair) => {
    const differences: Difference[] = [];
    for (const { target } of await platform.db.query(findSuspects, userIds))
      differences.push(...(await check(association, platform, target, repair)));
    return differences;
  };
}
