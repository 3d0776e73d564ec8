ALTER TABLE change_events ADD COLUMN spaces jsonb;

ALTER TABLE memberships ADD COLUMN invited_by bigint;
