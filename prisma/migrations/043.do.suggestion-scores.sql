-- Release 2 writes none of these, so a row is its work unless `scored_at` equals `computed_at`.
ALTER TABLE suggestions
  ADD COLUMN scores integer[] NOT NULL DEFAULT '{}',
  ADD COLUMN guide_ids bigint[] NOT NULL DEFAULT '{}',
  ADD COLUMN last_followed_at timestamptz(3),
  ADD COLUMN scored_at timestamptz(3);
