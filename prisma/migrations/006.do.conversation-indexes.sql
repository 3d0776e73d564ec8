CREATE INDEX CONCURRENTLY posts_in_feeds ON posts (author_id, id) WHERE deleted_at IS NULL AND reply_to_id IS NULL;

-- A statement that spells its condition with num_nulls can use no partial index but the one that spells it alike. So its
-- plan is right even if it was made while the table was empty.
CREATE INDEX CONCURRENTLY posts_by_kind ON posts (author_id, kind, id) WHERE num_nulls(deleted_at, reply_to_id) = 2;
CREATE INDEX CONCURRENTLY posts_without_reposts ON posts (author_id, id)
  WHERE num_nulls(deleted_at, reply_to_id, repost_id) = 3;

CREATE INDEX CONCURRENTLY relationships_close_friends ON relationships (user_id, close_friend_at, other_id)
  WHERE close_friend_at IS NOT NULL;
