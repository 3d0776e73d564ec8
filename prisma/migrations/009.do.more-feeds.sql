CREATE TABLE muted_words (
  user_id    bigint NOT NULL,
  created_at timestamptz(3) NOT NULL,
  until      timestamptz(3),
  key        text COLLATE "C" NOT NULL,
  text       text NOT NULL,
  PRIMARY KEY (user_id, key)
);

CREATE TABLE user_lists (
  user_id bigint NOT NULL,
  id      bigint NOT NULL,
  name    text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, id),
  UNIQUE (user_id, name)
);

CREATE TABLE list_members (
  user_id   bigint NOT NULL,
  list_id   bigint NOT NULL,
  member_id bigint NOT NULL,
  added_at  timestamptz(3) NOT NULL,
  PRIMARY KEY (user_id, list_id, member_id)
);
