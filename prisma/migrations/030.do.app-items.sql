-- What `notify` has put into each inbox.
CREATE TABLE inbox_app_actions (
  user_id      bigint NOT NULL,
  ring         bigint NOT NULL,
  created_at   timestamptz(3) NOT NULL,
  actor_id     bigint,
  author_id    bigint,
  post_id      bigint,
  space_id     bigint,
  has_notified boolean NOT NULL,
  call_hash    text COLLATE "C" NOT NULL,
  key          text COLLATE "C" NOT NULL,
  data         text,
  PRIMARY KEY (user_id, call_hash)
);
CREATE INDEX inbox_app_actions_of_item ON inbox_app_actions (user_id, key, ring) WHERE num_nulls(ring) = 0;
CREATE INDEX inbox_app_actions_to_erase ON inbox_app_actions (actor_id) WHERE actor_id > 0;
CREATE INDEX inbox_app_actions_to_expire ON inbox_app_actions (created_at) WHERE num_nulls(created_at) = 0;

ALTER TABLE inbox_items ADD COLUMN actor_count integer;
