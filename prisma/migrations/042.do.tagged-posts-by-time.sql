-- For trends. Its condition is always true, and only a statement that repeats it can scan this index.
CREATE INDEX CONCURRENTLY tagged_posts_by_time ON tagged_posts (post_id) WHERE num_nulls(post_id) = 0;
