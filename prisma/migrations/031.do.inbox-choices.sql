CREATE TABLE inbox_settings (
  user_id bigint NOT NULL,
  push    boolean NOT NULL,
  type    text COLLATE "C" NOT NULL,
  kind    text COLLATE "C" NOT NULL,
  senders text NOT NULL,
  PRIMARY KEY (user_id, type, kind)
);

CREATE TABLE muted_threads (
  user_id    bigint NOT NULL,
  post_id    bigint NOT NULL,
  author_id  bigint NOT NULL,
  created_at timestamptz(3) NOT NULL,
  PRIMARY KEY (user_id, post_id, author_id)
);
