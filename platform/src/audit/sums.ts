// The first look of every audit of a count: it compares stored counts with the rows that they count, inside Postgres.
// One account can have any number of those rows, so the comparison goes in steps.
import { partsOf } from '../association/association.ts';
import type { Platform } from '../platform.ts';
import { placeholders, type Statement } from '../postgres/statement.ts';

/** No statement reads more rows than this of either table. */
const STEP = 20_000;

/** A table whose rows are added up by key. */
export interface Summed {
  table: string;
  /** The first columns of an index. The very first is an account's id. */
  key: string[];
  /** For each count, SQL for what one row adds to it. */
  amounts: string[];
  /** The condition of that index, if it is a partial one. */
  where?: string;
}

interface Found {
  key: string;
  /** A table's step ended at this key, so the sums from here on may be incomplete. */
  isCut: boolean;
}

/** Its parameters are the last account and the key at which to start. It gives the keys that differ or are a cut, in order. */
function defineStep(real: Summed, stored: Summed, from: '>' | '>='): Statement<Found> {
  const parts = real.key.map((_column, at) => `part${at}`);
  const sums = real.amounts.map((_amount, at) => `sum${at}`);
  const sumsOf = ({ table, key, amounts, where = 'true' }: Summed, sign: string): string => `
    SELECT ${parts.join()}, ${sums.map((sum) => `${sign}sum(${sum}) AS ${sum}`).join()},
      sum(count(*)) OVER (ORDER BY ${parts.join()}) = ${STEP} AS is_cut
    FROM (SELECT ${key.join()}, ${amounts.join()} FROM ${table}
      WHERE ${key[0]} <= $1 AND (${key.join()}) ${from} (${placeholders(key.length, 2)}) AND ${where}
      ORDER BY ${key.join()} LIMIT ${STEP}) AS step (${parts.join()}, ${sums.join()})
    GROUP BY ${parts.join()}`;
  return {
    name: `compare-${stored.table}-${from === '>' ? 'after' : 'from'}`,
    text: `SELECT concat_ws(':', ${parts.join()}) AS key, bool_or(is_cut) AS "isCut"
      FROM (${sumsOf(real, '')} UNION ALL ${sumsOf(stored, '-')}) AS both_tables GROUP BY ${parts.join()}
      HAVING bool_or(is_cut) OR ${sums.map((sum) => `sum(${sum}) <> 0`).join(' OR ')} ORDER BY ${parts.join()}`,
  };
}

/**
 * Gives the keys whose sums differ between the two tables, and those with more rows than a step reaches. It goes from
 * `firstKey` to the end of the account `lastId`. A key is the values of its columns with colons between them.
 */
export type SumComparison = (
  platform: Platform,
  firstKey: string,
  lastId: bigint | undefined,
) => AsyncGenerator<string>;

export function defineSumComparison(real: Summed, stored: Summed): SumComparison {
  const [fromKey, afterKey] = [defineStep(real, stored, '>='), defineStep(real, stored, '>')];
  return async function* ({ db }, firstKey, lastId) {
    for (let [step, start] = [fromKey, firstKey]; ;) {
      const found = await db.query(step, lastId, ...partsOf(start));
      const cut = found.find(({ isCut }) => isCut);
      yield* found.slice(0, cut && found.indexOf(cut)).map(({ key }) => key);
      if (!cut) return;
      // The next step starts with the key that was cut, unless that key has just filled a step by itself.
      const isTooLarge = cut.key === start;
      if (isTooLarge) yield cut.key;
      [step, start] = [isTooLarge ? afterKey : fromKey, cut.key];
    }
  };
}
