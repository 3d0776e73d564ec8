ALTER TABLE posts
  ADD COLUMN reply_policy smallint NOT NULL DEFAULT 0,
  ADD COLUMN is_quotable boolean NOT NULL DEFAULT true,
  ADD COLUMN labels text[] NOT NULL DEFAULT '{}',
  ADD COLUMN moderator_labels text[] NOT NULL DEFAULT '{}',
  ADD COLUMN server_data text;

ALTER TABLE users
  ADD COLUMN limited boolean NOT NULL DEFAULT false,
  ADD COLUMN labels text[] NOT NULL DEFAULT '{}',
  ADD COLUMN server_data text;

ALTER TABLE spaces
  ADD COLUMN moderation text NOT NULL DEFAULT 'CLEAR',
  ADD COLUMN labels text[] NOT NULL DEFAULT '{}',
  ADD COLUMN server_data text;

ALTER TABLE relationships ADD COLUMN audience_before_block smallint NOT NULL DEFAULT 0;

ALTER TABLE withheld_subjects ADD COLUMN suspended_until timestamptz(3);

CREATE TABLE cases (
  owner_id  bigint NOT NULL,
  space_id  bigint NOT NULL,
  since     timestamptz(3) NOT NULL,
  round     integer NOT NULL DEFAULT 1,
  is_open   boolean NOT NULL,
  target_id text COLLATE "C" NOT NULL,
  PRIMARY KEY (owner_id, target_id, space_id)
);
CREATE INDEX cases_in_queues ON cases (space_id, is_open, since, target_id) WHERE num_nulls(since) = 0;

CREATE TABLE decisions (
  owner_id     bigint NOT NULL,
  decided_at   timestamptz(3) NOT NULL,
  until        timestamptz(3),
  moderator_id bigint,
  appellant_id bigint,
  number       integer NOT NULL,
  appeal_round integer,
  in_force     boolean NOT NULL,
  is_told      boolean NOT NULL DEFAULT true,
  target_id    text COLLATE "C" NOT NULL,
  action       text NOT NULL,
  reason       text,
  message      text,
  labels       text[] NOT NULL DEFAULT '{}',
  held_labels  text[] NOT NULL DEFAULT '{}',
  check_labels text[] NOT NULL DEFAULT '{}',
  lifted       text,
  staff        text,
  appeal       text,
  PRIMARY KEY (owner_id, target_id, number)
);
CREATE INDEX decisions_to_end ON decisions (until) WHERE in_force AND num_nulls(until) = 0;
CREATE INDEX decisions_by_appellant ON decisions (appellant_id) WHERE num_nulls(appellant_id) = 0;

CREATE TABLE reports (
  owner_id    bigint NOT NULL,
  reporter_id bigint NOT NULL,
  created_at  timestamptz(3) NOT NULL,
  round       integer NOT NULL,
  target_id   text COLLATE "C" NOT NULL,
  reason      text NOT NULL,
  text        text,
  digest      text COLLATE "C" NOT NULL,
  PRIMARY KEY (owner_id, target_id, reporter_id)
);
CREATE INDEX reports_by_time ON reports (owner_id, target_id, round, created_at, reporter_id) WHERE num_nulls(round) = 0;
CREATE INDEX reports_by_reporter ON reports (reporter_id, target_id) WHERE num_nulls(reporter_id) = 0;

CREATE TABLE report_counts (
  owner_id  bigint NOT NULL,
  count     integer NOT NULL,
  slot      smallint NOT NULL,
  target_id text COLLATE "C" NOT NULL,
  reason    text NOT NULL,
  PRIMARY KEY (owner_id, target_id, reason, slot)
);

CREATE TABLE reported_contents (
  owner_id  bigint NOT NULL,
  target_id text COLLATE "C" NOT NULL,
  digest    text COLLATE "C" NOT NULL,
  content   text NOT NULL,
  PRIMARY KEY (owner_id, target_id, digest)
);
