CREATE TABLE post_terms (
  author_id bigint NOT NULL,
  post_id   bigint NOT NULL,
  -- The post's audience, or the space that it stands for.
  audience  bigint NOT NULL,
  terms     integer[] NOT NULL,
  PRIMARY KEY (author_id, post_id)
);
-- New rows wait in a list, which makes writing cheap. Every search reads the whole list, so it is kept short.
CREATE INDEX post_terms_by_term ON post_terms USING gin (terms) WITH (gin_pending_list_limit = 128);

-- Only a bitmap scan can read a GIN index, and Fanline's connections turn those off. The `+ 0` keeps the primary key out of the plan.
-- The periods come first, so that the scan ends with them even if the words never meet.
CREATE FUNCTION find_post_terms(all_of integer[], scopes integer[], kinds integer[], periods integer[], oldest_id bigint,
    before_id bigint, before_author_id bigint, hidden text[], most bigint)
  RETURNS TABLE (id bigint, "authorId" bigint) LANGUAGE plpgsql STABLE SET enable_bitmapscan = on AS $$
BEGIN
  RETURN QUERY SELECT post_id, author_id FROM post_terms
    WHERE terms && periods AND terms @> all_of AND terms && scopes AND terms && kinds AND post_id + 0 >= oldest_id
      AND (post_id + 0, author_id) < (before_id, before_author_id) AND author_id::text || ':' || audience::text <> ALL(hidden)
    LIMIT most;
END $$;

-- A worker indexes the posts that are already there.
INSERT INTO outbox (user_id, kind, lane, payload, due_at)
  SELECT 0, 'post-search.installed', 'sweep', '{}', now() FROM (SELECT id FROM posts LIMIT 1) AS any_post;
