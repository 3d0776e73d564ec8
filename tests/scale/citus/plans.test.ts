// The plans that the nodes keep for Fanline's statements.
import { byOwners, createRuntime, openPlatform } from '@fanline/platform';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { MOST_PLANS } from '../../../platform/src/postgres/node-function.ts';
import { useApp } from '../../support/app.ts';

const app = useApp({}, { split: false, workers: false });
let accounts;

beforeAll(async () => {
  accounts = await app.signUpAll(...Array(40).fill('user'));
});

/** Statements that are sent one at a time share a connection. */
async function connectTo(url) {
  const platform = await openPlatform(createRuntime({ ...app.config, DATABASE_URL: url }));
  onTestFinished(() => platform.close());
  return platform.db;
}

const readNames = byOwners('test-names', 'SELECT id, display_name AS name FROM users', 'id');

const USES = {
  'a short read': (db, id) => db.lookUp(readNames, [id]),
  'a read of one shard': (db, id) =>
    db.query({ name: 'test-read', text: 'SELECT FROM users WHERE id = $1' }, id),
  'an update': (db, id) =>
    db.query({ name: 'test-update', text: 'UPDATE users SET bio = bio WHERE id = $1' }, id),
  'an insert': (db, id) =>
    db.query(
      { name: 'test-insert', text: 'INSERT INTO post_counts (user_id) VALUES ($1) ON CONFLICT DO NOTHING' },
      id,
    ),
  'an insert into a table that every node has': (db, id) =>
    db.query(
      {
        name: 'test-copied',
        text: 'INSERT INTO pull_authors (author_id, post_id) VALUES ($1, 0) ON CONFLICT DO NOTHING',
      },
      id,
    ),
};

test.each(Object.keys(USES))('the plan of %s does not grow with use, on any node', async (name) => {
  for (const url of app.stores.nodes) {
    const db = await connectTo(url);
    const bytesAfter = async (times) => {
      for (let time = 0; time < times; time++) await USES[name](db, accounts[0].rowId);
      const text = `SELECT sum(total_bytes)::int AS bytes FROM pg_backend_memory_contexts WHERE name = 'CachedPlan'`;
      return (await db.query({ text }))[0].bytes;
    };
    const warm = await bytesAfter(10);
    expect(await bytesAfter(50)).toBe(warm);
  }
});

test("a short read of the coordinator's own tables is planned once, and leaves the connection's settings", async () => {
  const db = await connectTo(app.stores.nodes[1]);
  await db.coordinator.query({ text: 'SELECT' });
  const read = { name: 'test-unsharded', text: 'SELECT FROM jobs WHERE name = $1', isUnsharded: true };
  for (let time = 0; time < 3; time++) await db.lookUp(read, 'a job');
  const text = `SELECT generic_plans::int AS uses, current_setting('plan_cache_mode') AS mode
    FROM pg_prepared_statements WHERE name = 'test-unsharded'`;
  expect(await db.coordinator.query({ text })).toEqual([{ uses: 3, mode: 'force_custom_plan' }]);
});

test('a connection keeps a bounded number of plans of short reads', async () => {
  const { rowId } = accounts[0];
  const db = await connectTo(app.stores.nodes[1]);
  const ask = (select) =>
    db.lookUp(byOwners('test-many', `SELECT ${select} AS answer FROM users`, 'id'), [rowId]);
  for (let number = 0; number < MOST_PLANS + 5; number++) await ask(number);
  expect(await ask('(SELECT count(*)::int FROM pg_prepared_statements WHERE from_sql)')).toEqual([
    { answer: MOST_PLANS },
  ]);
  expect(await ask(0)).toEqual([{ answer: 0 }]);
});

test('a short read never uses the table that a moved shard has left behind', async () => {
  const places = await app.sql(
    `SELECT DISTINCT ON (shardid) id, shardid, nodeid FROM unnest($1::bigint[]) AS id, pg_dist_placement JOIN pg_dist_node USING (groupid)
      WHERE shardid = get_shard_id_for_distribution_column('users', id)`,
    accounts.map(({ rowId }) => rowId),
  );
  const [staying, moving] = places.filter(({ nodeid }) => nodeid === places[0].nodeid);
  const ids = [BigInt(staying.id), BigInt(moving.id)];
  const db = await connectTo(app.stores.nodes[0]);
  await db.lookUp(readNames, ids);
  const target = places.find(({ nodeid }) => nodeid !== moving.nodeid);
  await app.sql(
    `SELECT citus_move_shard_placement($1, $2::int, $3::int, 'block_writes')`,
    moving.shardid,
    moving.nodeid,
    target.nodeid,
  );
  await app.sql(`UPDATE users SET display_name = 'moved' WHERE id = $1`, moving.id);
  // The first read finds the map out of date, and the second has a new one.
  for (let time = 0; time < 2; time++)
    expect(await db.lookUp(readNames, ids)).toContainEqual({ id: ids[1], name: 'moved' });
});
