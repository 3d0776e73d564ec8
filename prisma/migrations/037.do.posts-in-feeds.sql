-- Feeds and profiles read an author's posts without those that have expired or whose audience is SPACE. `migrate --finish` drops
-- the indexes that have them.
CREATE INDEX CONCURRENTLY own_posts_in_feeds ON posts (author_id, id)
  WHERE deleted_at IS NULL AND reply_to_id IS NULL AND audience <> 4 AND NOT is_expired;
CREATE INDEX CONCURRENTLY own_posts_by_kind ON posts (author_id, kind, id)
  WHERE num_nulls(deleted_at, reply_to_id, nullif(audience = 4 OR is_expired, false)) = 3;
CREATE INDEX CONCURRENTLY own_posts_without_reposts ON posts (author_id, id)
  WHERE num_nulls(deleted_at, reply_to_id, repost_id, nullif(audience = 4 OR is_expired, false)) = 4;
CREATE INDEX CONCURRENTLY own_expiring_posts ON posts (author_id, id) WHERE num_nonnulls(expires_at) = 1;
CREATE INDEX CONCURRENTLY due_posts ON posts (due_at, author_id, id) WHERE due_at IS NOT NULL;
