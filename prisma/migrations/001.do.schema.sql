-- Every table but the last five is keyed by the user who owns the row, so that Citus can shard by it.
-- There are no foreign keys: an edge's two ends live on different shards.

CREATE TABLE users (
  id bigint PRIMARY KEY,
  subject text NOT NULL,
  handle text NOT NULL,
  display_name text NOT NULL,
  bio text,
  avatar_id text,
  is_private boolean NOT NULL DEFAULT false,
  openings integer NOT NULL DEFAULT 0,
  created_at timestamptz(3) NOT NULL,
  suspended boolean NOT NULL DEFAULT false,
  deleted boolean NOT NULL DEFAULT false
);

CREATE TABLE relationships (
  user_id bigint NOT NULL,
  other_id bigint NOT NULL,
  since timestamptz(3),
  version integer NOT NULL,
  state smallint NOT NULL DEFAULT 0,
  blocked_by boolean NOT NULL DEFAULT false,
  dismissed boolean NOT NULL DEFAULT false,
  asked_at_opening integer,
  blocked_at timestamptz(3),
  muted_at timestamptz(3),
  muted_until timestamptz(3),
  PRIMARY KEY (user_id, other_id)
);
CREATE INDEX relationships_by_time ON relationships (user_id, state, since, other_id) WHERE state <> 0;
CREATE INDEX relationships_blocks ON relationships (user_id, blocked_at, other_id) WHERE blocked_at IS NOT NULL;
CREATE INDEX relationships_mutes ON relationships (user_id, muted_at, other_id) WHERE muted_at IS NOT NULL;

CREATE TABLE followers (
  user_id bigint NOT NULL,
  follower_id bigint NOT NULL,
  since timestamptz(3),
  version integer NOT NULL,
  state smallint NOT NULL,
  state_before smallint NOT NULL DEFAULT 0,
  PRIMARY KEY (user_id, follower_id)
);
CREATE INDEX followers_by_time ON followers (user_id, state, since, follower_id) WHERE state <> 0;

CREATE TABLE following_counts (
  user_id bigint PRIMARY KEY,
  following integer NOT NULL DEFAULT 0,
  requested integer NOT NULL DEFAULT 0,
  active_at timestamptz(3)
);

CREATE TABLE follower_counts (
  user_id bigint NOT NULL,
  slot smallint NOT NULL,
  count integer NOT NULL,
  PRIMARY KEY (user_id, slot)
);
CREATE INDEX follower_counts_by_count ON follower_counts (count);

CREATE TABLE suggestions (
  user_id bigint PRIMARY KEY,
  candidate_ids bigint[] NOT NULL,
  mutual_counts integer[] NOT NULL,
  following integer NOT NULL,
  computed_at timestamptz(3) NOT NULL
);

CREATE TABLE posts (
  author_id bigint NOT NULL,
  id bigint NOT NULL,
  text text NOT NULL,
  media_ids text[] NOT NULL DEFAULT '{}',
  client_id text,
  first_digest text,
  edited_at timestamptz(3),
  deleted_at timestamptz(3),
  PRIMARY KEY (author_id, id)
);
CREATE INDEX posts_live ON posts (author_id, id) WHERE deleted_at IS NULL;
CREATE UNIQUE INDEX posts_client_id ON posts (author_id, client_id) WHERE client_id IS NOT NULL;

CREATE TABLE post_counts (
  user_id bigint PRIMARY KEY,
  count integer NOT NULL DEFAULT 0
);

CREATE TABLE outbox (
  user_id bigint NOT NULL,
  id bigserial,
  kind text NOT NULL,
  lane text NOT NULL,
  payload jsonb NOT NULL,
  created_at timestamptz(3) NOT NULL DEFAULT now(),
  due_at timestamptz(3) NOT NULL,
  attempts integer NOT NULL DEFAULT 0,
  last_error text,
  PRIMARY KEY (user_id, id)
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);
CREATE INDEX outbox_due ON outbox (lane, due_at);

-- "C" makes a prefix search a range scan.
CREATE TABLE user_keys (
  key text COLLATE "C" PRIMARY KEY,
  user_id bigint NOT NULL
);

CREATE TABLE pull_authors (
  author_id bigint PRIMARY KEY,
  post_id bigint NOT NULL
);
CREATE INDEX pull_authors_by_post ON pull_authors (post_id, author_id);

CREATE TABLE timeline_epoch (
  id boolean PRIMARY KEY DEFAULT true CHECK (id),
  epoch bigint NOT NULL
);
INSERT INTO timeline_epoch (epoch) VALUES ((extract(epoch FROM now()) * 1000)::bigint);

CREATE TABLE id_leases (
  worker smallint PRIMARY KEY,
  until_ms bigint NOT NULL
);
INSERT INTO id_leases SELECT worker, 0 FROM generate_series(0, 1023) AS worker;

CREATE TABLE jobs (
  name text PRIMARY KEY,
  cursor text,
  due_at timestamptz(3) NOT NULL
);
