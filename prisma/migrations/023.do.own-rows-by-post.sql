-- A page reads its reader's marks and bookmarks as one range of post ids.
CREATE INDEX CONCURRENTLY marks_by_post ON marks (user_id, post_id) WHERE num_nulls(since) = 0;
CREATE INDEX CONCURRENTLY bookmarks_by_post ON bookmarks (user_id, post_id) WHERE num_nulls(created_at) = 0;
