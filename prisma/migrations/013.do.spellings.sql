-- Tags, search terms, muted words and kinds of reaction are spelt by new rules. Workers bring the stored ones into line.
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'tags.installed', 'sweep', '{}', now() FROM (SELECT id FROM posts LIMIT 1) AS any_post;
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'search.installed', 'sweep', '{}', now() FROM (SELECT id FROM users LIMIT 1) AS any_account;
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'muted-words.installed', 'sweep', '{}', now() FROM (SELECT user_id FROM muted_words LIMIT 1) AS any_word;
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'reactions.installed', 'sweep', '{}', now() FROM (SELECT user_id FROM marks LIMIT 1) AS any_mark;
