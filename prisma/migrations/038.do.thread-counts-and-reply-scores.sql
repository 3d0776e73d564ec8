-- Release 2 keeps no such count, so `migrate --finish` fills it.
CREATE TABLE thread_counts (
  author_id bigint NOT NULL,
  post_id   bigint NOT NULL,
  count     integer NOT NULL,
  slot      smallint NOT NULL,
  PRIMARY KEY (author_id, post_id, slot)
);

CREATE TABLE reply_scores (
  author_id  bigint NOT NULL,
  post_id    bigint NOT NULL,
  replier_id bigint NOT NULL,
  reply_id   bigint NOT NULL,
  score      integer NOT NULL,
  PRIMARY KEY (author_id, post_id, replier_id, reply_id)
);
-- The top bits of a reply's id are its time.
CREATE INDEX reply_scores_by_score ON reply_scores (author_id, post_id, score, (reply_id >> 21), replier_id, reply_id) WHERE score > 0;
CREATE INDEX reply_scores_below_zero ON reply_scores (author_id, post_id, (reply_id >> 21), replier_id, reply_id) WHERE score < 0;
CREATE INDEX space_scores_below_zero ON space_scores (space_id, post_id, author_id) WHERE score < 0;

-- A worker scores the replies that are already there.
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'scores.installed', 'sweep', '{}', now() FROM (SELECT post_id FROM replies LIMIT 1) AS any_reply;
