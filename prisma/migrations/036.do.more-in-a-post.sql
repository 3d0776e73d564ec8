ALTER TABLE posts
  ADD COLUMN attachments text,
  ADD COLUMN poll text,
  ADD COLUMN expires_at timestamptz(3),
  ADD COLUMN is_expired boolean NOT NULL DEFAULT false,
  ADD COLUMN due_at timestamptz(3);
