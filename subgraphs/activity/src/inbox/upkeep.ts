// An inbox's erasure, and the audit of the counts of its grouped items.
import { auditDays, type Audit, type Difference, type Statement, type SweepStep } from '@fanline/platform';
import { dayLinksOf } from './actors.ts';
import { topicOf } from './key.ts';
import { oldestKept } from './rows.ts';

const BATCH = 2000;

const deleteBatches = Object.entries({
  inbox_items: 'key',
  inbox_rings: 'key, actor_id',
  inbox_app_actions: 'call_hash',
}).map(([table, key]): Statement<object> => ({
  name: `erase-${table}`,
  text: `DELETE FROM ${table} WHERE user_id = $1
      AND (${key}) IN (SELECT ${key} FROM ${table} WHERE user_id = $1 ORDER BY ${key} LIMIT ${BATCH}) RETURNING 1`,
}));

/** The items that the account has caused in others' inboxes are hidden at once, and expire. */
export const eraseInbox: SweepStep = {
  name: 'inbox',
  run: ({ db }, { userId }) =>
    db.transaction(async (tx) => {
      // A worker that saw the account alive holds this row until it commits, even one that has only just inserted it.
      await tx.query(
        {
          text: 'INSERT INTO inboxes (user_id) VALUES ($1) ON CONFLICT (user_id) DO UPDATE SET last_ring = 0',
        },
        userId,
      );
      await tx.prisma.inbox.delete({ where: { userId } });
      for (const statement of deleteBatches)
        if ((await tx.query(statement, userId)).length === BATCH) return 'more';
      return null;
    }),
};

const scanItems: Statement<{ userId: bigint; key: string; updatedAt: Date }> = {
  name: 'scan-inbox-items',
  text: `SELECT user_id AS "userId", key, updated_at AS "updatedAt" FROM inbox_items
    WHERE (user_id, key) > ($1, $2) AND user_id <= $3 ORDER BY user_id, key LIMIT ${BATCH}`,
};

export const auditGroupCounts: Audit = async (platform, userIds, repair) => {
  const { db, config } = platform;
  const differences: Difference[] = [];
  for (let after = { userId: userIds[0], key: '' }; ;) {
    const items = await db.query(scanItems, after.userId, after.key, userIds.at(-1));
    const allDays = items
      .filter(({ updatedAt }) => updatedAt >= oldestKept(config))
      .flatMap(({ userId, key }) =>
        dayLinksOf(topicOf(key), config).map((dayLinks) => ({ ...dayLinks, userId })),
      );
    for (const association of new Set(allDays.map((dayLinks) => dayLinks.association))) {
      const days = allDays.filter((dayLinks) => dayLinks.association === association);
      for (const { userId, target, day, gap } of await auditDays(association, platform, days, repair)) {
        const detail = `that of ${target} for day ${day} is off by ${-gap}`;
        differences.push({ kind: 'inbox-count', userId, detail });
      }
    }
    const last = items[BATCH - 1];
    if (!last) return differences;
    after = last;
  }
};
