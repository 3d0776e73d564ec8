import type { Audit, Difference } from '../audit.ts';
import { isPending, write, type Emit } from '../events/outbox.ts';
import type { Platform } from '../platform.ts';
import type { Transaction } from '../postgres/database.ts';
import { placeholders } from '../postgres/statement.ts';
import { keyOfLink, linkLoadersOf, readLinksOf } from './links.ts';
import {
  columnsIn,
  firstKey,
  keyIn,
  linkSql,
  matchSql,
  namesIn,
  NONE,
  ownerOf,
  partsOf,
} from './association.ts';
import type { Association, Link, Side } from './association.ts';
import { applyToIndex } from './inverse-index.ts';

const STEP = 1000;

// The index's version may be lower, since the actor's row can change in other ways that emit nothing.
const agree = (truth: Link | null, copy: Link | null): boolean =>
  (truth?.state ?? NONE) === (copy?.state ?? NONE) &&
  truth?.since?.getTime() === copy?.since?.getTime() &&
  (truth?.version ?? 0) >= (copy?.version ?? 0);

/** The rows of one table that the accounts own, in batches. */
async function* scan(
  association: Association,
  { db }: Platform,
  side: Side,
  userIds: bigint[],
): AsyncGenerator<Link[]> {
  const { name, tables } = association;
  const key = columnsIn(association, side);
  const columns = namesIn(key, side);
  const statement = {
    name: `scan-${name}-${side}`,
    text: `SELECT ${linkSql(association, side)} FROM ${tables[side]} WHERE (${columns.join()}) > (${placeholders(key.length, 2)})
      AND ${columns[0]} <= $1 ORDER BY ${columns.join()} LIMIT ${STEP}`,
  };
  for (let after = `${userIds[0]}:${firstKey(key.slice(1))}`; ;) {
    const links = await db.query<Link>(statement, userIds.at(-1), ...partsOf(after));
    yield links;
    const last = links[STEP - 1];
    if (!last) return;
    after = keyIn(last, side);
  }
}

async function mend(
  association: Association,
  tx: Transaction,
  emit: Emit,
  link: Link,
  truth: Link | null,
): Promise<void> {
  await applyToIndex(association, tx, emit, [truth ?? { ...link, state: NONE, since: null }], {
    overwrite: true,
  });
  if (truth) return;
  // With no row in the authority, the next real change has version 1, and an import expects no row here either.
  const { tables, actor, target } = association;
  await tx.query(
    { text: `DELETE FROM ${tables.index} WHERE ${matchSql([...actor, ...target], 'index')}` },
    ...keyOfLink(link),
  );
}

/** Looks again under the actor's lock. With no event of this link pending, the two tables must then agree. */
function confirm(
  association: Association,
  platform: Platform,
  link: Link,
  repair: boolean,
): Promise<Difference[]> {
  const { name, states, changes, payloads } = association;
  const actorId = ownerOf(link.actor);
  return write(platform, async (tx, emit) => {
    await association.lockActor(tx, actorId);
    if (await isPending(tx, changes, actorId, payloads?.partFor(link) ?? { other: link.target })) return [];
    const read = async (side: Side): Promise<Link | null> =>
      (await tx.query(readLinksOf(association, side), ...keyOfLink(link).map((part) => [part])))[0] ?? null;
    const [truth, copy] = [await read('authority'), await read('index')];
    // A sweep removes both rows without that lock, and may have done so between the two reads.
    if (agree(truth, copy) || (truth && !(await read('authority')))) return [];
    if (repair) await mend(association, tx, emit, link, truth);
    const [real, indexed] = [truth, copy].map((row) => states[row?.state ?? NONE]);
    const fault = real === indexed ? 'with another time or version' : `as "${indexed}"`;
    const detail = `the row of u${actorId} says "${real}" and is indexed ${fault}`;
    return [{ kind: `${name}-index`, userId: ownerOf(link.target), detail }];
  });
}

/** Compares from both sides, to find missing index rows as well as rows with nothing behind them. */
export const defineIndexAudit =
  (association: Association): Audit =>
  async (platform, userIds, repair) => {
    const differences: Difference[] = [];
    for (const side of ['authority', 'index'] as const) {
      const loadOther = linkLoadersOf(association)[side === 'authority' ? 'index' : 'authority'];
      for await (const links of scan(association, platform, side, userIds)) {
        const others = await Promise.all(links.map((link) => loadOther.fresh(platform, keyOfLink(link))));
        const suspects = links.filter((link, at) =>
          side === 'authority' ? !agree(link, others[at] ?? null) : !others[at],
        );
        for (const link of suspects)
          differences.push(...(await confirm(association, platform, link, repair)));
      }
    }
    return differences;
  };
