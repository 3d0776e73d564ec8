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

-- The number of each notification through a grouped item.
ALTER TABLE inbox_rings ADD COLUMN ring bigint;

-- The accounts that gave one post several kinds of reaction on one day, and their counts.
CREATE TABLE marker_overlaps (
  author_id bigint NOT NULL,
  post_id   bigint NOT NULL,
  user_id   bigint NOT NULL,
  day       integer NOT NULL,
  state     smallint NOT NULL DEFAULT 1,
  kinds     text COLLATE "C" NOT NULL,
  PRIMARY KEY (author_id, post_id, day, kinds, user_id)
);
CREATE INDEX marker_overlaps_by_account ON marker_overlaps (author_id, post_id, user_id) WHERE num_nulls(user_id) = 0;

CREATE TABLE marker_overlap_counts (
  author_id bigint NOT NULL,
  post_id   bigint NOT NULL,
  day       integer NOT NULL,
  count     integer NOT NULL,
  slot      smallint NOT NULL,
  kinds     text COLLATE "C" NOT NULL,
  PRIMARY KEY (author_id, post_id, day, kinds, slot)
);
