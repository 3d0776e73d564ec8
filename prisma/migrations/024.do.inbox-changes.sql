-- A process remembers which items of an inbox are hidden. These tell it what has changed since.
ALTER TABLE following_counts ADD COLUMN changes bigint NOT NULL DEFAULT 0;
ALTER TABLE inbox_items ADD COLUMN quiet_ring bigint;
