import {
  byKeys,
  toColumns,
  type Audit,
  type Difference,
  type Platform,
  type Statement,
} from '@fanline/platform';
import { saveBell } from './bells.ts';
import { lockRelationships } from './lock.ts';
import { findRelationship } from './relationship.ts';

const STEP = 2000;

/** A row of either table, by its key. One table's key is the other's turned round. */
type Key = { ownerId: bigint; otherId: bigint };

function defineSide(table: string, other: string, isBell: string): Record<'scan' | 'probe', Statement<Key>> {
  const columns = `user_id AS "ownerId", ${other} AS "otherId"`;
  const key = { user_id: 'bigint', [other]: 'bigint' };
  return {
    scan: {
      name: `scan-bells-in-${table}`,
      text: `SELECT ${columns} FROM ${table} WHERE (user_id, ${other}) > ($1, $2) AND user_id <= $3 AND ${isBell}
        ORDER BY user_id, ${other} LIMIT ${STEP}`,
    },
    probe: byKeys(`probe-bells-in-${table}`, columns, table, key, `AND ${isBell} OFFSET 0`),
  };
}

const CHOSEN = defineSide('relationships', 'other_id', 'notifies_of_posts');
const INDEXED = defineSide('bells', 'follower_id', 'true');

/** The accounts' bells in one table that the other lacks. */
async function* findUnmatched(
  { db }: Platform,
  userIds: bigint[],
  scan: Statement<Key>,
  probe: Statement<Key>,
): AsyncGenerator<Key> {
  for (let after: Key | undefined = { ownerId: userIds[0] as bigint, otherId: -1n }; after;) {
    const rows: Key[] = await db.query(scan, after.ownerId, after.otherId, userIds.at(-1));
    if (rows.length === 0) return;
    const found = await db.query(probe, ...toColumns(rows.map(({ ownerId, otherId }) => [otherId, ownerId])));
    const matched = new Set(found.map(({ ownerId, otherId }) => `${otherId}:${ownerId}`));
    yield* rows.filter(({ ownerId, otherId }) => !matched.has(`${ownerId}:${otherId}`));
    after = rows[STEP - 1];
  }
}

function confirm(
  { db }: Platform,
  followerId: bigint,
  userId: bigint,
  repair: boolean,
): Promise<Difference[]> {
  return db.transaction(async (tx) => {
    await lockRelationships(tx, followerId);
    const { notifiesOfPosts: isOn } = await findRelationship(tx, followerId, userId);
    const isIndexed = (await tx.query(INDEXED.probe, [userId], [followerId])).length > 0;
    if (isOn === isIndexed) return [];
    if (repair) await saveBell(tx, followerId, userId, isOn);
    const detail = `the bell of u${followerId} is ${isOn ? 'on and is not' : 'off and is'} indexed`;
    return [{ kind: 'bell-index', userId, detail }];
  });
}

export const auditBells: Audit = async (platform, userIds, repair) => {
  const differences: Difference[] = [];
  for await (const { ownerId, otherId } of findUnmatched(platform, userIds, CHOSEN.scan, INDEXED.probe))
    differences.push(...(await confirm(platform, ownerId, otherId, repair)));
  for await (const { ownerId, otherId } of findUnmatched(platform, userIds, INDEXED.scan, CHOSEN.probe))
    differences.push(...(await confirm(platform, otherId, ownerId, repair)));
  return differences;
};
