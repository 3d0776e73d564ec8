CREATE INDEX CONCURRENTLY inbox_rings_latest ON inbox_rings (user_id, key, ring) WHERE ring IS NOT NULL;
