-- Feeds and profiles read an author's posts without those whose audience is SPACE. `migrate --finish` drops the indexes that have them.
CREATE INDEX CONCURRENTLY own_posts_in_feeds ON posts (author_id, id)
  WHERE deleted_at IS NULL AND reply_to_id IS NULL AND audience <> 4;
CREATE INDEX CONCURRENTLY own_posts_by_kind ON posts (author_id, kind, id)
  WHERE num_nulls(deleted_at, reply_to_id, nullif(audience = 4, false)) = 3;
CREATE INDEX CONCURRENTLY own_posts_without_reposts ON posts (author_id, id)
  WHERE num_nulls(deleted_at, reply_to_id, repost_id, nullif(audience = 4, false)) = 4;
