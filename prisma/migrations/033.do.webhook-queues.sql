ALTER TABLE change_events ADD COLUMN item_key text, ADD COLUMN is_bulk boolean NOT NULL DEFAULT false;

-- No earlier event is bulk, so the present time is right for every receiver that there is.
ALTER TABLE webhook_receivers ADD COLUMN bulk_position bigint NOT NULL DEFAULT (extract(epoch FROM now()) * 1000000)::bigint;
