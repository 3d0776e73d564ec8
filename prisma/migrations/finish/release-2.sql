-- Release 1 would show a restricted post to everyone, and a reply or a repost as a post. It selects this column with
-- every account that it reads, so under another name it can serve nothing.
ALTER TABLE users RENAME COLUMN openings TO times_opened;

-- Processes of release 1 may have changed names and posts since the migrations, and they keep neither index.
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'search.installed', 'sweep', '{}', now() FROM (SELECT id FROM users LIMIT 1) AS any_account;
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'tags.installed', 'sweep', '{}', now() FROM (SELECT id FROM posts LIMIT 1) AS any_post;

INSERT INTO finished_upgrades (release) VALUES (2);
