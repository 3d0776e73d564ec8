-- A type of inbox item goes by its name. Release 2 still reads `type` and `read_marks`, so both are written as well.
ALTER TABLE inboxes ADD COLUMN marks jsonb NOT NULL DEFAULT '{}';
ALTER TABLE inbox_items ALTER COLUMN type DROP NOT NULL;
