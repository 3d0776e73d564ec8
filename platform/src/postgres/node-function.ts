// The function through which many short reads reach one node of Citus in a single call. `node-reads.ts` explains why.
import pg from 'pg';
import { RELEASE } from './release.ts';

/** Each release has its own, and finishing an upgrade drops that of the release before. */
export const NODE_FUNCTION = `read_on_node_${RELEASE}`;

/** A session keeps a plan for each statement and shard, of some 100 kB. Past this many, the oldest goes. */
export const MOST_PLANS = 600;

/**
 * A WITH list that gives the name of each table in `wanted` to its shard beside the shard `shard` of `users`, or to the
 * node's copy of a table that every node has. Postgres inlines the list, so the plan is that of plain tables.
 */
const TABLES = `SELECT string_agg(format('%s AS NOT MATERIALIZED (TABLE %s)', logicalrelid, shard_name(logicalrelid, shardid)), ', ')
  FROM pg_dist_partition JOIN pg_dist_shard USING (logicalrelid)
  WHERE logicalrelid::text = ANY(regexp_split_to_array(wanted, '\\W+')) AND (repmodel = 't' OR (colocationid, shardminvalue) = (
    SELECT colocationid, shardminvalue FROM pg_dist_partition JOIN pg_dist_shard USING (logicalrelid) WHERE shardid = shard
  ))`;

/**
 * Citus runs the function on the node that holds the account `anchor`. Each read is an item of `shards`, `statements` and
 * `arguments`, and its statement is a place in `names` and `texts`. The answer is a JSON list with the text of each read's
 * rows. It is null if a shard has left the node, which keeps the shard's old table for a while.
 * The function has the caller's own rights. Citus does not pass a session's settings on, so the function has its own.
 */
export const installNodeFunction = (schema: string): string[] => [
  `CREATE OR REPLACE FUNCTION ${NODE_FUNCTION}(
    anchor bigint, names text[], texts text[], shards bigint[], statements int[], arguments text[]
  ) RETURNS json LANGUAGE plpgsql SET search_path = ${pg.escapeIdentifier(schema)} SET TimeZone = 'UTC' SET DateStyle = 'ISO, YMD'
    SET standard_conforming_strings = on SET jit = off SET enable_seqscan = off SET enable_bitmapscan = off
    SET enable_memoize = off SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    shard bigint;
    plan text;
    wanted text;
    found_rows text;
    answer text[] := '{}';
  BEGIN
    IF NOT shards <@ array(
      SELECT shardid FROM pg_dist_placement WHERE shardid = ANY(shards) AND groupid = (SELECT groupid FROM pg_dist_local_group)
    ) THEN RETURN NULL; END IF;
    FOR place IN 1 .. cardinality(shards) LOOP
      shard := shards[place];
      plan := names[statements[place]] || '_' || shard;
      BEGIN
        EXECUTE 'EXECUTE ' || plan || arguments[place] INTO found_rows;
      EXCEPTION WHEN invalid_sql_statement_name THEN
        FOR wanted IN SELECT name FROM pg_prepared_statements WHERE from_sql AND name LIKE 'fanline%'
          ORDER BY prepare_time DESC OFFSET ${MOST_PLANS - 1}
        LOOP
          EXECUTE 'DEALLOCATE ' || wanted;
        END LOOP;
        wanted := texts[statements[place]];
        EXECUTE format('PREPARE %s AS WITH %s SELECT to_json(array(SELECT (whole.*)::text FROM (%s) AS whole))::text', plan, (${TABLES}), wanted);
        EXECUTE 'EXECUTE ' || plan || arguments[place] INTO found_rows;
      END;
      answer := array_append(answer, found_rows);
    END LOOP;
    RETURN '[' || array_to_string(answer, ',') || ']';
  END $$`,
  `SELECT create_distributed_function(to_regproc('${NODE_FUNCTION}')::oid, 'anchor', colocate_with => 'users')`,
];

const FIELD = /(?:"([^"]*(?:""[^"]*)*)"|([^,)]*))[,)]/y;

/** The fields in the text of a row, such as `(1,,"a ""b""")`. One with no text at all is null. */
export function fieldsIn(row: string): (string | null)[] {
  const fields: (string | null)[] = [];
  FIELD.lastIndex = 1;
  for (let match; (match = FIELD.exec(row));)
    fields.push(match[1]?.replaceAll(/(["\\])\1/g, '$1') ?? (match[2] || null));
  return fields;
}
