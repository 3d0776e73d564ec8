-- The posts of which a reader has asked to see less.
CREATE TABLE shown_less (
  user_id    bigint NOT NULL,
  post_id    bigint NOT NULL,
  author_id  bigint NOT NULL,
  created_at timestamptz(3) NOT NULL,
  PRIMARY KEY (user_id, post_id, author_id)
);
