ALTER TABLE relationships
  ADD COLUMN shows_reposts boolean NOT NULL DEFAULT true,
  ADD COLUMN notifies_of_posts boolean NOT NULL DEFAULT false,
  ADD COLUMN audience_until timestamptz(3);

CREATE TABLE bells (
  user_id     bigint NOT NULL,
  follower_id bigint NOT NULL,
  since       timestamptz(3) NOT NULL,
  PRIMARY KEY (user_id, follower_id)
);
