// Stores actions in their inboxes. Each action has a number in its inbox, which becomes its item's if it notifies. An action is
// remembered for some days, so that a repeated event or like notifies nobody. A grouped item's are remembered with their
// numbers for as long as the item is kept, for `notifiers.ts`.
import {
  currentScope,
  DAY_MS,
  defineInsert,
  defineWriteAtOnce,
  toColumns,
  toJson,
  traceparentIn,
  write,
} from '@fanline/platform';
import type { Config, Lane, Platform, Statement, Transaction } from '@fanline/platform';
import { deletedAmong } from '@fanline/users';
import { inboxAdded } from './events.ts';
import { numberOf } from './key.ts';
import { nameOfInbox } from './read-marks.ts';
import type { Action } from './topic.ts';

export const DAYS_REMEMBERED = 2;

export interface Checked extends Action {
  key: string;
  mayNotify: boolean;
}

interface Row {
  userId: bigint;
  key: string;
  actor: bigint | null;
  type: number | null;
  at: Date;
  /** How many later actions are for the same inbox. */
  later: number;
  /** Set if the action is to notify unless it is remembered. */
  keptUntil: Date | null;
  isGrouped: boolean;
  traceparent?: string | null;
}

const identityOf = ({ userId, key, actor }: Pick<Row, 'userId' | 'key' | 'actor'>): unknown[] => [
  userId,
  key,
  actor ?? 0n,
];

/** An erasure takes the same locks, so either it sees the new rows or the writer sees the deletion. */
const lockSql = (rows: string): string => `INSERT INTO inboxes (user_id, last_ring) ${rows}
  ON CONFLICT (user_id) DO UPDATE SET last_ring = inboxes.last_ring + excluded.last_ring RETURNING user_id, last_ring`;

const rememberSql = (
  rows: string,
): string => `INSERT INTO inbox_rings (user_id, key, actor_id, kept_until, ring) ${rows}
  ON CONFLICT DO NOTHING RETURNING user_id, key, actor_id`;

/** An item takes the values of its last action that notifies, or else of its first. That one's number is then its `quiet_ring`. */
const saveSql = (
  rows: string,
): string => `INSERT INTO inbox_items (user_id, key, type, ring, quiet_ring, updated_at) ${rows}
  ON CONFLICT (user_id, key) DO UPDATE SET ring = greatest(inbox_items.ring, excluded.ring), quiet_ring = excluded.quiet_ring,
    updated_at = greatest(inbox_items.updated_at, CASE WHEN excluded.ring <> 0 THEN excluded.updated_at END)`;

const lock: Statement<object> = {
  name: 'lock-inboxes',
  text: lockSql('SELECT * FROM unnest($1::bigint[], $2::bigint[])'),
};

const storeAtOnce = defineWriteAtOnce({
  name: 'store-actions',
  types: { rows: 'json', lane: 'text' },
  steps: `given AS (
      SELECT *, EXISTS (SELECT FROM users WHERE id = "userId" AND deleted OFFSET 0) AS gone FROM json_to_recordset(:rows)
        AS given ("userId" bigint, key text, actor bigint, type smallint, at timestamptz, later int, "keptUntil" timestamptz, "isGrouped" boolean, traceparent text)
    ), dropped AS (DELETE FROM inboxes WHERE user_id = ANY(array(SELECT "userId" FROM given WHERE gone))
    ), live AS (
      SELECT * FROM given, LATERAL (SELECT last_ring - later AS number FROM inboxes WHERE user_id = "userId" OFFSET 0) AS inbox WHERE NOT gone
    ), remembered AS (${rememberSql('SELECT "userId", key, coalesce(actor, 0), "keptUntil", CASE WHEN "isGrouped" THEN number END FROM live WHERE "keptUntil" IS NOT NULL')}
    ), numbered AS (
      SELECT *, CASE WHEN "keptUntil" IS NOT NULL AND ("userId", key, coalesce(actor, 0)) IN (SELECT * FROM remembered)
        THEN number ELSE 0 END AS ring FROM live
    ), saved AS (${saveSql('SELECT DISTINCT ON (1, 2) "userId", key, type, ring, nullif(number, ring), at FROM numbered ORDER BY 1, 2, ring DESC, later DESC')})`,
  events: `"userId", '${inboxAdded.name}', :lane,
    jsonb_strip_nulls(jsonb_build_object('key', key, 'actor', actor::text, 'ring', ring::text)), traceparent FROM numbered WHERE ring <> 0`,
});

const addToInboxes = defineInsert<{ user_id: bigint; last_ring: bigint }>('add-to-inboxes', lockSql, [
  'bigint',
  'bigint',
]);
export const remember = defineInsert<{ user_id: bigint }>('remember-actors', rememberSql, [
  'bigint',
  'text',
  'bigint',
  'timestamptz',
  'bigint',
]);
export const saveItems = defineInsert('save-items', saveSql, [
  'bigint',
  'text',
  'smallint',
  'bigint',
  'bigint',
  'timestamptz',
]);

/** Locks inboxes, given in the order of their ids and each with its number of new actions. Returns the last number of each whose account is not deleted. */
export async function lockInboxes(
  platform: Platform,
  tx: Transaction,
  counts: bigint[][],
): Promise<Map<bigint, bigint>> {
  const locked = await addToInboxes(platform, tx, counts);
  const lastRings = new Map(locked.map((row) => [row.user_id, row.last_ring]));
  for (const userId of await deletedAmong(platform, [...lastRings.keys()], tx)) {
    await tx.prisma.inbox.delete({ where: { userId } });
    lastRings.delete(userId);
  }
  tx.changes(...[...lastRings.keys()].map(nameOfInbox));
  return lastRings;
}

/** `storeAtOnce` for Citus. */
const storeInSteps = (platform: Platform, counts: bigint[][], all: Row[], lane: Lane): Promise<void> =>
  write(platform, async (tx, emit) => {
    const lastRings = await lockInboxes(platform, tx, counts);
    const rows = all.filter(({ userId }) => lastRings.has(userId));
    const numberIn = ({ userId, later }: Row): bigint => (lastRings.get(userId) ?? 0n) - BigInt(later);

    const toRemember = rows
      .filter(({ keptUntil }) => keptUntil)
      .map((row) => [...identityOf(row), row.keptUntil, row.isGrouped ? numberIn(row) : null]);
    const remembered = new Set(
      (await remember(platform, tx, toRemember)).map((row) => Object.values(row).join()),
    );
    const items = new Map<string, unknown[]>();
    for (const row of rows) {
      const { userId, key, actor, type, at, keptUntil } = row;
      const notifies = keptUntil !== null && remembered.has(identityOf(row).join());
      const number = numberIn(row);
      const [ring, quietRing] = notifies ? [number, null] : [0n, number];
      if (notifies)
        emit({ ...inboxAdded, lane }, userId, { key, actor: actor?.toString(), ring: String(ring) }, row);
      if (notifies || !items.has(`${userId} ${key}`))
        items.set(`${userId} ${key}`, [userId, key, type, ring, quietRing, at]);
    }
    await saveItems(platform, tx, [...items.values()]);
  });

const keptUntilOf = ({ type }: Action, config: Config): Date =>
  new Date(
    Date.now() +
      (type.daysRemembered?.(config) ?? (type.group ? config.INBOX_DAYS + 1 : DAYS_REMEMBERED)) * DAY_MS,
  );

/** The actions are oldest first. Of one actor's repeats among them, only the last may notify. `lane` is for their `inbox.added`. */
export async function store(platform: Platform, actions: Checked[], lane: Lane): Promise<void> {
  const [counts, notifying] = [new Map<bigint, number>(), new Set<string>()];
  const latestFirst = actions.toReversed().map((action): Row => {
    const { ownerId: userId, key, actorId: actor, at, traceparent } = action;
    const [later, identity] = [counts.get(userId) ?? 0, identityOf({ userId, key, actor }).join()];
    counts.set(userId, later + 1);
    const keptUntil =
      action.mayNotify && !notifying.has(identity) ? keptUntilOf(action, platform.config) : null;
    if (keptUntil) notifying.add(identity);
    return {
      userId,
      key,
      actor,
      type: numberOf(action.type),
      at,
      later,
      keptUntil,
      isGrouped: action.type.group !== undefined,
      traceparent,
    };
  });
  const rows = latestFirst.toReversed();
  // The inboxes are locked in one order, so that two workers cannot deadlock.
  const inOrder = [...counts]
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([id, count]) => [id, BigInt(count)]);
  if (!platform.db.isPlain) return storeInSteps(platform, inOrder, rows, lane);
  for (const row of rows) row.traceparent = traceparentIn(currentScope(platform), row);
  await storeAtOnce(
    platform,
    [[lock, ...toColumns(inOrder)]],
    { rows: toJson(rows), lane },
    [...counts.keys()].map(nameOfInbox),
  );
}
