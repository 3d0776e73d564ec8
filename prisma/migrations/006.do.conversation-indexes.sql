CREATE INDEX CONCURRENTLY posts_in_feeds ON posts (author_id, id) INCLUDE (repost_id)
  WHERE deleted_at IS NULL AND reply_to_id IS NULL;

-- The condition means the same as the one above. A statement that spells it this way can use no other partial index,
-- so its plan is right even if it was made while the table was empty.
CREATE INDEX CONCURRENTLY posts_by_kind ON posts (author_id, kind, id) INCLUDE (repost_id)
  WHERE num_nulls(deleted_at, reply_to_id) = 2;

CREATE INDEX CONCURRENTLY relationships_close_friends ON relationships (user_id, close_friend_at, other_id)
  WHERE close_friend_at IS NOT NULL;
