-- The key of the entry up to which each account has read its home feed. That entry need not exist any more.
CREATE TABLE feed_markers (
  user_id bigint PRIMARY KEY,
  post_id bigint NOT NULL,
  author_id bigint NOT NULL
);
