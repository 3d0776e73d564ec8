CREATE INDEX CONCURRENTLY posts_by_time ON posts (id, author_id) WHERE num_nulls(deleted_at, repost_id) = 2;
