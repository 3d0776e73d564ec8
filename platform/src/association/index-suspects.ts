// The index audit's first look, which takes no lock. A link that it finds may only be waiting for its event.
// It makes two probes for each link, one from each side, which is most of what `fanline audit` costs.
import type { Platform } from '../platform.ts';
import { placeholders, type Statement } from '../postgres/statement.ts';
import { columnsIn, firstKey, keySql, linkSql, namesIn, NONE, partsOf, valueColumns } from './association.ts';
import type { Association, Link, Side } from './association.ts';
import { keyOfLink, linkLoadersOf } from './links.ts';

/** A statement reads this many rows of one table, and makes a probe of the other table for each. */
const STEP = 2000;

// The index's version may be lower, since the actor's row can change in other ways that emit nothing.
export const agree = (truth: Link | null, copy: Link | null): boolean =>
  (truth?.state ?? NONE) === (copy?.state ?? NONE) &&
  truth?.since?.getTime() === copy?.since?.getTime() &&
  (!truth?.since || truth.copied === copy?.copied) &&
  (truth?.version ?? 0) >= (copy?.version ?? 0);

const otherThan = (side: Side): Side => (side === 'forward' ? 'index' : 'forward');

/** SQL that is true if the row `own` is a suspect. For a row of the forward table, it is the opposite of `agree`. */
function isSuspectSql({ tables, actor, target, copied = [] }: Association, side: Side): string {
  const other = otherThan(side);
  const isSameLink = [...actor, ...target].map((column) => `${column[other]} = own.${column[side]}`);
  const fromOther = `FROM ${tables[other]} WHERE ${isSameLink.join(' AND ')}`;
  if (side === 'index') return `(SELECT true ${fromOther}) IS NULL`;
  return `NOT coalesce(
    (SELECT state = own.state AND since IS NOT DISTINCT FROM own.since AND version <= own.version
      ${copied.map((column) => `AND (since IS NULL OR ${column} = own.${column})`).join(' ')} ${fromOther}),
    own.state = ${NONE} AND own.since IS NULL)`;
}

interface Row extends Link {
  /** False only for the last row of a step, which is given in any case. */
  isWanted: boolean;
  /** Set on the last row of a full step: the key to go on after. */
  next: string | null;
}

/** Its parameters are the last account and the key to go on after. `start` is the rest of the key before an account's first row. */
function defineStep(association: Association, side: Side): { statement: Statement<Row>; start: string } {
  const unfiltered = side === 'forward' ? association.unfilteredForward : undefined;
  const key = unfiltered ? association.actor : columnsIn(association, side);
  const order = namesIn(key, side);
  const isLink = `${association.target[0]?.[side]} IS NOT NULL`;
  const lastRowAnd = (
    isWanted: string,
  ): string => `SELECT ${linkSql(association, side)}, ${isWanted} AS "isWanted",
      CASE WHEN place = ${STEP} THEN ${keySql(key, side)} END AS next
    FROM (SELECT *, row_number() OVER (ORDER BY ${order.join()}) AS place FROM (
      SELECT ${namesIn(columnsIn(association, side), side).join()}, ${valueColumns(association).join()}
      FROM ${unfiltered ?? association.tables[side]}
      WHERE (${order.join()}) ${unfiltered ? '>=' : '>'} (${placeholders(key.length, 2)}) AND ${order[0]} <= $1
      ORDER BY ${order.join()} LIMIT ${STEP}) AS step) AS own
    WHERE place = ${STEP} OR (${isWanted})`;
  const statement = {
    name: `scan-${association.name}-${side}`,
    text: lastRowAnd(`${isLink} AND ${isSuspectSql(association, side)}`),
    // The other table's row is on another shard, so Citus gives every link, and the comparison is left to Node.
    sharded: lastRowAnd(isLink),
  };
  return { statement, start: firstKey(key.slice(1)) };
}

/** Of the accounts' rows in the forward table, those that the index does not agree with. Of those in the index, the strays. */
export async function* findSuspectLinks(
  association: Association,
  platform: Platform,
  side: Side,
  userIds: bigint[],
): AsyncGenerator<Link> {
  const { statement, start } = defineStep(association, side);
  const loadOther = linkLoadersOf(association)[otherThan(side)];
  for (let after: string | null = `${userIds[0]}:${start}`; after !== null;) {
    const rows: Row[] = await platform.db.query(statement, userIds.at(-1), ...partsOf(after));
    after = rows.find(({ next }) => next !== null)?.next ?? null;
    // A step over an unfiltered table may end among one actor's links, so the next step takes all of those.
    const links = rows.filter(({ isWanted, actor }) => isWanted && actor !== after);
    const others = await Promise.all(links.map((link) => loadOther.fresh(platform, keyOfLink(link))));
    yield* links.filter((link, at) => (side === 'forward' ? !agree(link, others[at] ?? null) : !others[at]));
  }
}
