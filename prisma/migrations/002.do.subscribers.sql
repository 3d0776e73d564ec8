-- None of these rewrites its table. They lock the tables in the order in which writers do.

ALTER TABLE jobs ADD COLUMN lease bigint NOT NULL DEFAULT 0;

ALTER TABLE following_counts ADD COLUMN follows_started integer NOT NULL DEFAULT 0;

ALTER TABLE outbox ADD COLUMN subscriber text, ADD COLUMN position text;
