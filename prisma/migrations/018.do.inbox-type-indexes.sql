-- An item's key starts with its type, so these also hold the items that release 2 stores, and no row is rewritten.
CREATE INDEX CONCURRENTLY inbox_items_latest ON inbox_items (user_id, split_part(key, '_', 1), updated_at, key)
  WHERE num_nulls(key) = 0;
CREATE INDEX CONCURRENTLY inbox_items_unread ON inbox_items (user_id, split_part(key, '_', 1), ring) WHERE ring <> 0;
