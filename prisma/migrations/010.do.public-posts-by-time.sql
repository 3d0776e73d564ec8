CREATE INDEX CONCURRENTLY public_posts_by_time ON posts (id, author_id)
  WHERE num_nulls(deleted_at, reply_to_id, repost_id, nullif(audience, 0)) = 4;
