-- Each transaction that changes rows which processes keep in memory names them here. `*` stands for all of them.
CREATE TABLE journal (
  tx   bigint PRIMARY KEY DEFAULT pg_current_xact_id()::text::bigint,
  keys text[] NOT NULL DEFAULT '{*}'
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 50000);
