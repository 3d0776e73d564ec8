-- `fanline migrate --finish` runs this once release 2 is shut out, while release 3 serves.
--   Each statement is a transaction of its own, and must be short and safe to repeat.
--   One that has $1 and $2 runs for each range of 500 accounts: those with an id above $1 and up to $2.
--   One that returns rows runs again until it returns none.

-- A plain INSERT passes the guards on the tables, and signing up needs nothing else. But it emits an event. The default is still 0.
ALTER TABLE outbox ALTER attempts SET DEFAULT fanline_guard()::int;

-- On Citus, release 2 reads the shards through this function, which passes the guards.
DROP FUNCTION IF EXISTS read_on_node;

-- A reply by release 2 takes the present audience of its thread, in which a private author counts as followers.
WITH threads AS MATERIALIZED (
  SELECT DISTINCT root_author_id AS author_id, root_id AS id FROM posts
  WHERE author_id > $1 AND author_id <= $2 AND root_id IS NOT NULL AND thread_audience IS NULL
), narrow AS MATERIALIZED (
  SELECT author_id, posts.id, greatest(audience, is_private::int) AS reach
  FROM threads JOIN posts USING (author_id, id) JOIN users ON users.id = author_id WHERE audience > 0 OR is_private
)
UPDATE posts SET thread_audience = reach FROM narrow WHERE posts.author_id > $1 AND posts.author_id <= $2
  AND root_author_id = narrow.author_id AND root_id = narrow.id AND thread_audience IS NULL;

-- Release 2 does not split the count of posts by audience. This adds the gap, so a post that is written meanwhile counts too.
INSERT INTO post_counts (user_id, for_followers, for_close_friends, for_author)
  SELECT user_id, sum(followers), sum(close_friends), sum(author) FROM (
    SELECT author_id AS user_id, (audience = 1)::int AS followers, (audience = 2)::int AS close_friends, (audience = 3)::int AS author
      FROM posts WHERE author_id > $1 AND author_id <= $2 AND audience > 0
        AND num_nulls(deleted_at, reply_to_id, repost_id, nullif(audience = 4 OR is_expired, false)) = 4
    UNION ALL SELECT user_id, -for_followers, -for_close_friends, -for_author FROM post_counts WHERE user_id > $1 AND user_id <= $2
  ) AS amounts WHERE user_id IN (SELECT id FROM users WHERE id > $1 AND id <= $2 AND NOT deleted)
  GROUP BY user_id HAVING sum(followers) <> 0 OR sum(close_friends) <> 0 OR sum(author) <> 0
  ON CONFLICT (user_id) DO UPDATE SET for_followers = post_counts.for_followers + excluded.for_followers,
    for_close_friends = post_counts.for_close_friends + excluded.for_close_friends, for_author = post_counts.for_author + excluded.for_author;

-- Release 2 does not count the replies in a thread. This adds the gap too, in the slot of repairs.
INSERT INTO thread_counts (author_id, post_id, slot, count)
  SELECT author_id, post_id, -1, sum(amount) FROM (
    SELECT author_id, post_id, 1 AS amount FROM thread_replies WHERE author_id > $1 AND author_id <= $2 AND state = 1
    UNION ALL SELECT author_id, post_id, -count FROM thread_counts WHERE author_id > $1 AND author_id <= $2
  ) AS amounts GROUP BY author_id, post_id HAVING sum(amount) <> 0
  ON CONFLICT (author_id, post_id, slot) DO UPDATE SET count = thread_counts.count + excluded.count;

-- Read marks that release 2 keeps by a type's number go under the type's name. This release's indexes of items replace its own.
UPDATE inboxes SET marks = marks || jsonb_object(
  '{FOLLOWED,FOLLOW_REQUESTED,REQUEST_ACCEPTED,REACTED,REPOSTED,REPLIED,QUOTED,MENTIONED}', read_marks::text[]
) WHERE user_id > $1 AND user_id <= $2 AND read_marks <> '{}';
DROP INDEX IF EXISTS inbox_items_by_time;
DROP INDEX IF EXISTS inbox_items_by_ring;

-- Release 2 does not record who made a grouped item unread. The actor 0 stands for whoever did.
INSERT INTO inbox_rings (user_id, key, actor_id, ring, kept_until)
  SELECT user_id, key, 0, ring, (updated_at AT TIME ZONE 'UTC' + interval '91 days') AT TIME ZONE 'UTC' FROM inbox_items JOIN inboxes USING (user_id)
  WHERE user_id > $1 AND user_id <= $2 AND type IN (0, 3, 4) AND ring > coalesce(read_marks[type + 1], 0)
  ON CONFLICT DO NOTHING;

-- Only release 2 reads these.
DROP INDEX IF EXISTS posts_in_feeds;
DROP INDEX IF EXISTS posts_by_kind;
DROP INDEX IF EXISTS posts_without_reposts;

-- From here on `isUpgradeFinished` says yes, and the gate is open. The lock waits for each transaction that was told no.
DO $$ BEGIN
  LOCK TABLE finished_upgrades;
  INSERT INTO finished_upgrades (release, is_complete) VALUES (3, false) ON CONFLICT DO NOTHING;
END $$;

-- A subject's plain SHA-256, in hex, gives way to its keyed hash, in base64.
WITH plain AS MATERIALIZED (
  DELETE FROM withheld_subjects WHERE digest IN (SELECT digest FROM withheld_subjects WHERE length(digest) = 64 LIMIT 5000)
  RETURNING digest, reason
)
INSERT INTO withheld_subjects (digest, reason)
  SELECT encode(sha256(key || decode(digest, 'hex')), 'base64'), reason FROM plain, secret_keys WHERE name = 'subjects'
  ON CONFLICT (digest) DO UPDATE SET reason = CASE excluded.reason WHEN 'deleted' THEN 'deleted' ELSE withheld_subjects.reason END
  RETURNING digest;

-- Release 2 spells tags, search terms, muted words and kinds of reaction by other rules, indexes the tags of private
-- accounts, scores no reply, and indexes no post for search. Workers bring them into line.
DELETE FROM outbox WHERE user_id = 0 AND kind IN ('tags.installed', 'search.installed', 'muted-words.installed', 'reactions.installed', 'scores.installed', 'post-search.installed');
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, kind, 'sweep', '{}', now() FROM (SELECT id FROM users LIMIT 1) AS any_account,
    unnest(ARRAY['tags.installed', 'search.installed', 'muted-words.installed', 'reactions.installed', 'scores.installed', 'post-search.installed']) AS kind;

DELETE FROM jobs WHERE name = 'relay-2';
