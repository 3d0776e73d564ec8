-- On Citus, release 2 reads the shards through this function until the upgrade is finished. The generic plans of its
-- statements grow at every use, until the node runs out of memory; `platform/src/postgres/pool.ts` says why.
DO $$ BEGIN
  IF to_regprocedure('read_on_node(bigint, text[], text[], text[])') IS NOT NULL THEN
    ALTER FUNCTION read_on_node(bigint, text[], text[], text[]) SET plan_cache_mode = force_custom_plan;
  END IF;
END $$;
