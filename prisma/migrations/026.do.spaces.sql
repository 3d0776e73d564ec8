CREATE TABLE spaces (
  id          bigint PRIMARY KEY,
  created_at  timestamptz(3) NOT NULL,
  deleted_by  bigint,
  version     integer NOT NULL DEFAULT 1,
  is_listed   boolean NOT NULL,
  has_posts   boolean NOT NULL DEFAULT false,
  lacks_owner boolean NOT NULL DEFAULT false,
  deleted     boolean NOT NULL DEFAULT false,
  key         text,
  kind        text NOT NULL,
  name        text NOT NULL,
  about       text,
  avatar_id   text,
  data        text,
  reading     text NOT NULL,
  posting     text NOT NULL,
  joining     text NOT NULL
);

CREATE TABLE space_keys (
  key      text COLLATE "C" PRIMARY KEY,
  space_id bigint NOT NULL
);

CREATE TABLE space_terms (
  space_id bigint NOT NULL,
  term     text COLLATE "C" NOT NULL,
  kind     text NOT NULL,
  PRIMARY KEY (space_id, term)
);
CREATE INDEX space_terms_by_term ON space_terms (term, space_id) WHERE term <> '';
CREATE INDEX space_terms_by_kind ON space_terms (kind, term, space_id) WHERE kind <> '';

CREATE TABLE memberships (
  user_id      bigint NOT NULL,
  space_id     bigint NOT NULL,
  since        timestamptz(3),
  version      integer NOT NULL,
  state        smallint NOT NULL,
  role         smallint NOT NULL DEFAULT 0,
  in_home_feed boolean NOT NULL DEFAULT false,
  client_id    text,
  first_digest text,
  PRIMARY KEY (user_id, space_id)
);
CREATE INDEX memberships_by_time ON memberships (user_id, state, since, space_id) WHERE state <> 0;
CREATE INDEX memberships_by_role ON memberships (space_id, role, since, user_id) WHERE num_nulls(since) = 0;
CREATE INDEX memberships_by_client_id ON memberships (user_id, client_id) WHERE client_id IS NOT NULL;

CREATE TABLE space_members (
  space_id     bigint NOT NULL,
  user_id      bigint NOT NULL,
  since        timestamptz(3),
  version      integer NOT NULL,
  state        smallint NOT NULL,
  state_before smallint NOT NULL DEFAULT 0,
  PRIMARY KEY (space_id, user_id)
);
CREATE INDEX space_members_by_time ON space_members (space_id, state, since, user_id) WHERE state <> 0;

CREATE TABLE space_member_counts (
  space_id bigint NOT NULL,
  count    integer NOT NULL,
  slot     smallint NOT NULL,
  PRIMARY KEY (space_id, slot)
);

CREATE TABLE space_posts (
  space_id     bigint NOT NULL,
  author_id    bigint NOT NULL,
  post_id      bigint NOT NULL,
  since        timestamptz(3),
  version      integer NOT NULL,
  state        smallint NOT NULL,
  state_before smallint NOT NULL DEFAULT 0,
  audience     smallint NOT NULL DEFAULT 0,
  kind         text NOT NULL DEFAULT 'post',
  PRIMARY KEY (space_id, author_id, post_id)
);
CREATE INDEX space_posts_by_time ON space_posts (space_id, post_id, author_id) INCLUDE (audience, kind) WHERE state = 1;
CREATE INDEX space_posts_by_kind ON space_posts (space_id, kind, post_id, author_id) INCLUDE (audience) WHERE num_nulls(since) = 0;

CREATE TABLE space_post_counts (
  space_id bigint NOT NULL,
  count    integer NOT NULL,
  slot     smallint NOT NULL,
  PRIMARY KEY (space_id, slot)
);

CREATE TABLE space_scores (
  space_id  bigint NOT NULL,
  author_id bigint NOT NULL,
  post_id   bigint NOT NULL,
  score     integer NOT NULL,
  PRIMARY KEY (space_id, author_id, post_id)
);
CREATE INDEX space_scores_by_score ON space_scores (space_id, score, post_id, author_id) WHERE score > 0;

CREATE TABLE pins (
  owner_id   bigint NOT NULL,
  author_id  bigint NOT NULL,
  post_id    bigint NOT NULL,
  created_at timestamptz(3) NOT NULL,
  PRIMARY KEY (owner_id, author_id, post_id)
);

CREATE TABLE followed_tags (
  user_id    bigint NOT NULL,
  created_at timestamptz(3) NOT NULL,
  tag        text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, tag)
);

ALTER TABLE following_counts ADD COLUMN route_changes integer NOT NULL DEFAULT 0;

ALTER TABLE posts
  ADD COLUMN space_ids bigint[] NOT NULL DEFAULT '{}',
  ADD COLUMN taken_out_of bigint[] NOT NULL DEFAULT '{}',
  ADD COLUMN moderation smallint NOT NULL DEFAULT 0;
