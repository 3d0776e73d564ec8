// While an app holds a snapshot, a table can be analysed as empty and still be full of dead rows. Postgres then thinks
// that reading all of it costs nothing.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { actions } from '../model/actions.ts';
import { TINY, World } from '../model/world.ts';
import { startReceiver } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

/** These have a few rows, however large the app is. */
const SMALL_TABLES =
  /^(pg_|timeline_epoch|finished_upgrades|change_log|secret_keys|webhook_receivers|jobs|id_leases)/;

const TABLES = `relnamespace = 'fanline'::regnamespace AND relkind IN ('r', 'i')`;
const STATISTICS = {
  'analysed while small': 'ANALYZE',
  'analysed as empty': `UPDATE pg_class SET reltuples = 0, relpages = 1000 WHERE ${TABLES}`,
  'analysed as empty, with no statistics of columns': `UPDATE pg_class SET reltuples = 0, relpages = 1000 WHERE ${TABLES}; DELETE FROM pg_statistic`,
};

const FIRST_COLUMNS = `SELECT indexrelid::regclass::text AS index, btrim(pg_get_indexdef(indexrelid, 1, true), '"') AS first FROM pg_index`;

/** The reads of a plan that go through a whole table or index. A read in index order that a LIMIT ends is none. */
function wholeReadsIn(node, firstColumns, isLimited = false) {
  const {
    'Relation Name': table,
    'Index Name': index,
    'Index Cond': condition = '',
    'Node Type': type,
  } = node;
  const isBounded =
    index && (new RegExp(`\\b${firstColumns.get(index)}\\b`).test(condition) || (isLimited && !node.Filter));
  const own =
    type.endsWith('Scan') && table && !SMALL_TABLES.test(table) && !isBounded ? [index ?? table] : [];
  return [
    ...own,
    ...(node.Plans ?? []).flatMap((inner) => wholeReadsIn(inner, firstColumns, type === 'Limit')),
  ];
}

test.runIf(CAN_COUNT_STATEMENTS)(
  'whatever the statistics say, no statement of a request or an event reads a whole table',
  async () => {
    const receiver = await startReceiver();
    const app = await startApp({ ...TINY, ...receiver.settings, OUTBOX_RETRY_MS: '20' });
    const sent = await statementsOf(
      async () => {
        const world = await new World(app).populate();
        for (const action of fc.sample(fc.noBias(actions), { seed: 1, numRuns: 300 }))
          await world.perform(action);
        await world.perform({ kind: 'deleteAccount', who: 0, step: 2, number: 0 });
        await app.drain();
        await world.compare();
      },
      { withBackground: true },
    );
    await app.stopWorkers();
    const statements = new Map(sent.filter(({ text }) => /\$1/.test(text)).map((it) => [it.text, it]));
    expect(statements.size).toBeGreaterThan(80);
    const firstColumns = new Map((await app.sql(FIRST_COLUMNS)).map(({ index, first }) => [index, first]));

    const found = [];
    for (const [state, change] of Object.entries(STATISTICS)) {
      await app.sql(change);
      await app.platform.db.transaction(async (tx) => {
        for (const { name, text, values } of statements.values()) {
          await tx.query({ text: `PREPARE probe AS ${text}` });
          const [row] = await tx.query({
            text: `EXPLAIN (FORMAT JSON) EXECUTE probe(${values.map(() => 'NULL').join()})`,
          });
          await tx.query({ text: 'DEALLOCATE probe' });
          const reads = wholeReadsIn(row['QUERY PLAN'][0].Plan, firstColumns);
          if (reads.length > 0) found.push(`${state}: ${name ?? text} reads ${reads.join()}`);
        }
      });
    }
    expect(found).toEqual([]);
  },
);
