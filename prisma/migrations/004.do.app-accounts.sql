-- No user id is kept here, and no subject: only the subject's SHA-256.
CREATE TABLE withheld_subjects (
  digest text COLLATE "C" PRIMARY KEY,
  reason text NOT NULL
);

CREATE TABLE search_terms (
  user_id bigint NOT NULL,
  term text COLLATE "C" NOT NULL,
  PRIMARY KEY (user_id, term)
);
-- The condition is always true. It keeps statements that look up accounts by id from ever scanning this index.
CREATE INDEX search_terms_by_term ON search_terms (term, user_id) WHERE term <> '';

-- A worker indexes the accounts that are already there.
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'search.installed', 'sweep', '{}', now() FROM (SELECT id FROM users LIMIT 1) AS any_account;

ALTER TABLE users ADD COLUMN data text;
