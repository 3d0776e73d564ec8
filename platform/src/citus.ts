import type { Config } from './config.ts';
import { UsageError } from './errors.ts';
import { MIGRATION_LOCK } from './migrations.ts';
import { withConnection } from './stores/connection.ts';

// By shard column. All of one user's rows share a shard with their `users` row.
const BY_USER = {
  users: 'id',
  relationships: 'user_id',
  followers: 'user_id',
  following_counts: 'user_id',
  follower_counts: 'user_id',
  suggestions: 'user_id',
  posts: 'author_id',
  post_counts: 'user_id',
  outbox: 'user_id',
};

const PLACEMENTS: [string, string][] = [
  ...Object.entries(BY_USER).map(([table, column]): [string, string] => [
    table,
    `create_distributed_table('${table}', '${column}', colocate_with => '${table === 'users' ? 'none' : 'users'}')`,
  ]),
  ['user_keys', `create_distributed_table('user_keys', 'key')`],
  // Small, and joined on every shard.
  ['pull_authors', `create_reference_table('pull_authors')`],
  ['timeline_epoch', `create_reference_table('timeline_epoch')`],
];

/** Distributes the tables that are not yet, with their rows, and returns their names. The rest stay on the coordinator. */
export function distributeTables(config: Config): Promise<string[]> {
  return withConnection(config, async (client) => {
    await client.query(`SELECT pg_advisory_lock(${MIGRATION_LOCK})`);
    const { rowCount } = await client.query(`SELECT FROM pg_extension WHERE extname = 'citus'`);
    if (!rowCount)
      throw new UsageError(
        'This database has no Citus; run CREATE EXTENSION citus and add the workers first',
      );
    const { rows } = await client.query<{ name: string }>(
      `SELECT logicalrelid::text AS name FROM pg_dist_partition WHERE partmethod <> 'n' OR repmodel = 't'`,
    );
    const pending = PLACEMENTS.filter(([table]) => !rows.some(({ name }) => name === table));
    for (const [table, placement] of pending) {
      // The rows are copied to the shards; left on the coordinator too, they would outlive their deletion.
      await client.query(
        `BEGIN; SELECT ${placement}; SELECT truncate_local_data_after_distributing_table('${table}'); COMMIT`,
      );
    }
    return pending.map(([table]) => table);
  });
}
