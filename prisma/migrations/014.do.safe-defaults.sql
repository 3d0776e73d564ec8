-- A random UUID has 122 random bits, and needs no extension.
CREATE TABLE secret_keys (
  name text PRIMARY KEY,
  key  bytea NOT NULL
);
INSERT INTO secret_keys SELECT name, sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()))
  FROM unnest(ARRAY['cursors', 'subjects']) AS name;

CREATE TABLE kept_blocks (
  digest     text COLLATE "C" NOT NULL,
  blocker_id bigint NOT NULL,
  kept_until timestamptz(3) NOT NULL,
  PRIMARY KEY (digest, blocker_id)
);
CREATE INDEX kept_blocks_to_expire ON kept_blocks (kept_until) WHERE num_nulls(kept_until) = 0;

ALTER TABLE withheld_subjects ADD COLUMN was_suspended boolean NOT NULL DEFAULT false;

ALTER TABLE timeline_epoch ADD COLUMN database_run text;

ALTER TABLE relationships ADD COLUMN was_close_friend boolean NOT NULL DEFAULT false;

ALTER TABLE post_counts
  ADD COLUMN for_followers integer NOT NULL DEFAULT 0,
  ADD COLUMN for_close_friends integer NOT NULL DEFAULT 0,
  ADD COLUMN for_author integer NOT NULL DEFAULT 0;

ALTER TABLE posts ADD COLUMN thread_audience smallint;
