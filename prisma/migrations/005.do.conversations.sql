CREATE TABLE finished_upgrades (
  release smallint PRIMARY KEY
);

CREATE TABLE marks (
  user_id bigint NOT NULL,
  author_id bigint NOT NULL,
  post_id bigint NOT NULL,
  entry_id bigint,
  since timestamptz(3),
  version integer NOT NULL,
  state smallint NOT NULL,
  kind text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, author_id, post_id, kind)
);
CREATE INDEX marks_by_time ON marks (user_id, kind, since, post_id, author_id) WHERE since IS NOT NULL;

CREATE TABLE markers (
  author_id bigint NOT NULL,
  post_id bigint NOT NULL,
  user_id bigint NOT NULL,
  since timestamptz(3),
  version integer NOT NULL,
  state smallint NOT NULL,
  state_before smallint NOT NULL DEFAULT 0,
  kind text COLLATE "C" NOT NULL,
  PRIMARY KEY (author_id, post_id, kind, user_id)
);
CREATE INDEX markers_by_time ON markers (author_id, post_id, kind, state, since, user_id) WHERE state <> 0;

CREATE TABLE marker_counts (
  author_id bigint NOT NULL,
  post_id bigint NOT NULL,
  count integer NOT NULL,
  slot smallint NOT NULL,
  kind text COLLATE "C" NOT NULL,
  PRIMARY KEY (author_id, post_id, kind, slot)
);

CREATE TABLE replies (
  author_id bigint NOT NULL,
  post_id bigint NOT NULL,
  replier_id bigint NOT NULL,
  reply_id bigint NOT NULL,
  since timestamptz(3),
  version integer NOT NULL,
  state smallint NOT NULL,
  state_before smallint NOT NULL DEFAULT 0,
  PRIMARY KEY (author_id, post_id, replier_id, reply_id)
);
CREATE INDEX replies_by_time ON replies (author_id, post_id, state, since, replier_id, reply_id) WHERE state <> 0;

CREATE TABLE reply_counts (
  author_id bigint NOT NULL,
  post_id bigint NOT NULL,
  count integer NOT NULL,
  slot smallint NOT NULL,
  PRIMARY KEY (author_id, post_id, slot)
);

CREATE TABLE thread_replies (
  author_id bigint NOT NULL,
  post_id bigint NOT NULL,
  replier_id bigint NOT NULL,
  reply_id bigint NOT NULL,
  since timestamptz(3),
  version integer NOT NULL,
  state smallint NOT NULL,
  state_before smallint NOT NULL DEFAULT 0,
  PRIMARY KEY (author_id, post_id, replier_id, reply_id)
);
CREATE INDEX thread_replies_by_time ON thread_replies (author_id, post_id, state, since, replier_id, reply_id) WHERE state <> 0;

CREATE TABLE tagged_posts (
  post_id bigint NOT NULL,
  author_id bigint NOT NULL,
  tag text COLLATE "C" NOT NULL,
  PRIMARY KEY (tag, post_id, author_id)
);
CREATE INDEX tagged_posts_by_author ON tagged_posts (author_id, post_id);

-- A worker reads the tags of the posts that are already there.
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'tags.installed', 'sweep', '{}', now() FROM (SELECT id FROM posts LIMIT 1) AS any_post;

ALTER TABLE relationships ADD COLUMN close_friend_at timestamptz(3), ADD COLUMN close_friend_of boolean NOT NULL DEFAULT false;

ALTER TABLE posts
  ADD COLUMN version integer NOT NULL DEFAULT 1,
  ADD COLUMN audience smallint NOT NULL DEFAULT 0,
  ADD COLUMN kind text NOT NULL DEFAULT 'post',
  ADD COLUMN data text,
  ADD COLUMN mentions text[] NOT NULL DEFAULT '{}',
  ADD COLUMN reply_to_author_id bigint,
  ADD COLUMN reply_to_id bigint,
  ADD COLUMN root_author_id bigint,
  ADD COLUMN root_id bigint,
  ADD COLUMN quote_author_id bigint,
  ADD COLUMN quote_id bigint,
  ADD COLUMN repost_author_id bigint,
  ADD COLUMN repost_id bigint;
