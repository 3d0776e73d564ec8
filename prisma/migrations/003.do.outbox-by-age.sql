-- Finds the oldest unfinished event of a kind, which tells whether delivery is late.
CREATE INDEX CONCURRENTLY outbox_by_age ON outbox (kind, created_at);
