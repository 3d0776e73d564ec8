-- Fills in what the migration before has added. It locks no table.

-- A stored reply takes the present audience of its thread, in which a private author counts as followers.
WITH narrow_roots AS MATERIALIZED (
  SELECT author_id, posts.id, greatest(audience, is_private::int) AS reach FROM posts JOIN users ON users.id = author_id
  WHERE num_nulls(reply_to_id, repost_id) = 2 AND (audience > 0 OR is_private)
)
UPDATE posts SET thread_audience = reach FROM narrow_roots
  WHERE root_author_id = narrow_roots.author_id AND root_id = narrow_roots.id AND thread_audience IS NULL;

UPDATE post_counts SET for_followers = followers, for_close_friends = close_friends, for_author = author FROM (
  SELECT author_id, count(*) FILTER (WHERE audience = 1) AS followers, count(*) FILTER (WHERE audience = 2) AS close_friends,
    count(*) FILTER (WHERE audience = 3) AS author
  FROM posts WHERE audience > 0 AND num_nulls(deleted_at, reply_to_id, repost_id) = 3 GROUP BY author_id
) AS counted WHERE user_id = author_id;

UPDATE relationships SET was_close_friend = true WHERE close_friend_at IS NOT NULL;

-- A subject's plain SHA-256, in hex, gives way to its keyed hash, in base64.
WITH plain AS MATERIALIZED (DELETE FROM withheld_subjects WHERE length(digest) = 64 RETURNING digest, reason)
INSERT INTO withheld_subjects (digest, reason)
  SELECT encode(sha256(key || decode(digest, 'hex')), 'base64'), reason FROM plain, secret_keys WHERE name = 'subjects'
  ON CONFLICT DO NOTHING;
