-- Release 1 has been stopped. Release 2 may be serving, whether or not its own upgrade was finished.

-- Release 1's unfinished events get the names that both later releases know. It gave a deletion no version, which is
-- the account's last change.
UPDATE outbox SET
  payload = CASE WHEN kind IN ('account-deleted', 'author-deleted') THEN '{"version": 2147483647}' ELSE payload END,
  kind = CASE kind
    WHEN 'edge-changed' THEN CASE payload ->> 'state' WHEN '1' THEN 'follow.requested' WHEN '2' THEN 'follow.started' ELSE 'follow.ended' END
    WHEN 'follow-indexed' THEN 'follow.indexed'
    WHEN 'went-public' THEN 'account.opened'
    WHEN 'post-created' THEN 'post.created'
    ELSE 'account.deleted' END
  WHERE kind IN ('edge-changed', 'follow-indexed', 'went-public', 'post-created', 'account-deleted', 'author-deleted');

ALTER TABLE finished_upgrades ADD COLUMN is_complete boolean NOT NULL DEFAULT true;

-- The script `finish/release-2.sql` takes over from this sweep.
WITH dropped AS MATERIALIZED (DELETE FROM outbox WHERE user_id = 0 AND kind = 'inbox.installed' RETURNING id)
UPDATE finished_upgrades SET is_complete = false WHERE release = 2 AND EXISTS (SELECT FROM dropped);

-- Release 2 goes by this row to know the column's name.
DO $$ BEGIN
  INSERT INTO finished_upgrades (release, is_complete) VALUES (2, false) ON CONFLICT DO NOTHING;
  IF FOUND THEN
    ALTER TABLE users RENAME COLUMN openings TO times_opened;
  END IF;
END $$;
