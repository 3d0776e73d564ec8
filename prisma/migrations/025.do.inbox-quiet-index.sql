CREATE INDEX CONCURRENTLY inbox_items_quiet ON inbox_items (user_id, quiet_ring) WHERE quiet_ring IS NOT NULL;
