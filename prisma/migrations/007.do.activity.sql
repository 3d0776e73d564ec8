CREATE TABLE follower_days (
  user_id bigint NOT NULL,
  day     integer NOT NULL,
  count   integer NOT NULL,
  slot    smallint NOT NULL,
  PRIMARY KEY (user_id, day, slot)
);
-- An index for expiry has a condition that is always true. Only a statement that repeats it can scan that index.
CREATE INDEX follower_days_to_expire ON follower_days (day) WHERE num_nulls(day) = 0;

CREATE TABLE marker_days (
  author_id bigint NOT NULL,
  post_id   bigint NOT NULL,
  day       integer NOT NULL,
  count     integer NOT NULL,
  slot      smallint NOT NULL,
  kind      text COLLATE "C" NOT NULL,
  PRIMARY KEY (author_id, post_id, kind, day, slot)
);
-- It also finds a day's most marked posts.
CREATE INDEX marker_days_by_count ON marker_days (day, count) WHERE num_nulls(day) = 0;

CREATE TABLE inboxes (
  user_id    bigint PRIMARY KEY,
  last_ring  bigint NOT NULL DEFAULT 0,
  read_marks bigint[] NOT NULL DEFAULT '{}'
);

CREATE TABLE inbox_items (
  user_id    bigint NOT NULL,
  ring       bigint NOT NULL,
  updated_at timestamptz(3) NOT NULL,
  type       smallint NOT NULL,
  key        text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, key)
);
CREATE INDEX inbox_items_by_time ON inbox_items (user_id, type, updated_at, key) WHERE num_nulls(type) = 0;
CREATE INDEX inbox_items_by_ring ON inbox_items (user_id, type, ring) WHERE ring <> 0;
CREATE INDEX inbox_items_to_expire ON inbox_items (updated_at) WHERE num_nulls(updated_at) = 0;

CREATE TABLE inbox_rings (
  user_id    bigint NOT NULL,
  actor_id   bigint NOT NULL,
  kept_until timestamptz(3) NOT NULL,
  key        text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, key, actor_id)
);
CREATE INDEX inbox_rings_to_expire ON inbox_rings (kept_until) WHERE num_nulls(kept_until) = 0;

CREATE TABLE change_events (
  position       bigint PRIMARY KEY,
  occurred_at    timestamptz(3) NOT NULL,
  version        bigint NOT NULL,
  user_id        bigint,
  target_id      bigint,
  id             text COLLATE "C" NOT NULL UNIQUE,
  type           text NOT NULL,
  user_subject   text,
  target_subject text,
  post_id        text,
  post_client_id text,
  detail         text,
  staff          text
);
CREATE INDEX change_events_of_deleted ON change_events (user_id) WHERE type = 'account.deleted';

CREATE TABLE change_log (
  id            boolean PRIMARY KEY DEFAULT true CHECK (id),
  expired_up_to bigint NOT NULL
);
INSERT INTO change_log (expired_up_to) VALUES (0);

CREATE TABLE webhook_receivers (
  digest     text PRIMARY KEY,
  position   bigint NOT NULL,
  failures   integer NOT NULL DEFAULT 0,
  down_since timestamptz(3),
  probe_at   timestamptz(3),
  not_before timestamptz(3),
  last_error text,
  expired    bigint NOT NULL DEFAULT 0,
  replayed   boolean NOT NULL DEFAULT false
);

CREATE TABLE webhook_deliveries (
  digest   text NOT NULL,
  position bigint NOT NULL,
  due_at   timestamptz(3) NOT NULL,
  failures integer NOT NULL DEFAULT 0,
  PRIMARY KEY (digest, position)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (digest, due_at) WHERE num_nulls(due_at) = 0;

ALTER TABLE users ADD COLUMN version integer NOT NULL DEFAULT 1;
ALTER TABLE followers ADD COLUMN since_before timestamptz(3);
ALTER TABLE markers ADD COLUMN since_before timestamptz(3);
