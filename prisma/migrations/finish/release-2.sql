-- For a database that release 1 has written to. `release-3.sql` says how a script is run, and renews the indexes of names and tags.

-- Release 1 left an account's `data` when it deleted the account.
UPDATE users SET data = NULL WHERE id > $1 AND id <= $2 AND deleted AND data IS NOT NULL;

-- It did not count follows by day, as the inbox needs. This adds what the last 90 days lack, in the slot for repairs.
INSERT INTO follower_days (user_id, day, slot, count)
  SELECT user_id, day, -1, sum(amount) FROM (
    SELECT user_id, floor(extract(epoch FROM since AT TIME ZONE 'UTC') / 86400)::int AS day, 1 AS amount FROM followers
      WHERE user_id > $1 AND user_id <= $2 AND state = 2
    UNION ALL SELECT user_id, day, -count FROM follower_days WHERE user_id > $1 AND user_id <= $2
  ) AS amounts WHERE day >= extract(epoch FROM now()) / 86400 - 91 GROUP BY user_id, day HAVING sum(amount) <> 0
  ON CONFLICT (user_id, day, slot) DO UPDATE SET count = follower_days.count + excluded.count;
