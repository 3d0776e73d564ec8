// The tables that a good team would make for this page alone, with the counts in the post's row. They are filled from
// Fanline's. An account's id is its subject, which must be a number, and a post's or repost's id is its time.
import { ID_TIME_SHIFT } from '@fanline/platform';

const timeOf = (id: string): string => `${id} >> ${ID_TIME_SHIFT}`;
const subjectOf = (id: string): string => `(SELECT subject::bigint FROM users WHERE users.id = ${id})`;
const USER_AND_POST = `${subjectOf('user_id')} AS user_id, ${timeOf('post_id')} AS post_id`;
const countIn = (rows: string): string => `(SELECT post_id AS id, count(*)::int FROM ${rows} GROUP BY 1)`;

export const TUNED_TABLES = `CREATE SCHEMA tuned;
  CREATE TABLE tuned.users AS SELECT subject::bigint AS id, handle, display_name, suspended FROM users;
  CREATE TABLE tuned.follows AS SELECT own.subject::bigint AS user_id, other.subject::bigint AS other_id, false AS muted
    FROM relationships JOIN users own ON own.id = user_id JOIN users other ON other.id = other_id WHERE state = 2 ORDER BY 1;
  CREATE TABLE tuned.blocks (user_id bigint, other_id bigint);
  CREATE TABLE tuned.bookmarks AS SELECT ${USER_AND_POST} FROM bookmarks;
  CREATE TABLE tuned.likes AS SELECT ${USER_AND_POST} FROM marks WHERE kind = 'like' AND state = 1;
  CREATE TABLE tuned.reposts AS SELECT ${USER_AND_POST}, ${timeOf('entry_id')} AS id FROM marks WHERE kind = 'repost' AND state = 1;
  CREATE TABLE tuned.posts AS SELECT id, author_id, text, quote_id,
      coalesce(replies.count, 0) AS replies, coalesce(reposts.count, 0) AS reposts, coalesce(likes.count, 0) AS likes
    FROM (SELECT ${timeOf('id')} AS id, ${subjectOf('author_id')} AS author_id, text, ${timeOf('quote_id')} AS quote_id
      FROM posts WHERE reply_to_id IS NULL AND repost_id IS NULL) post
    LEFT JOIN ${countIn(`(SELECT ${timeOf('reply_to_id')} AS post_id FROM posts) reply`)} replies USING (id)
    LEFT JOIN ${countIn('tuned.reposts')} reposts USING (id)
    LEFT JOIN ${countIn('tuned.likes')} likes USING (id) ORDER BY id;

  SET search_path = tuned;
  CREATE TABLE entries AS SELECT author_id AS user_id, id, id AS post_id FROM posts UNION ALL SELECT user_id, id, post_id FROM reposts;
  CREATE UNIQUE INDEX ON entries (user_id, id) INCLUDE (post_id);
  ALTER TABLE users ADD PRIMARY KEY (id);
  ALTER TABLE posts ADD PRIMARY KEY (id);
  ALTER TABLE follows ADD PRIMARY KEY (user_id, other_id);
  ALTER TABLE blocks ADD PRIMARY KEY (user_id, other_id);
  ALTER TABLE bookmarks ADD PRIMARY KEY (user_id, post_id);
  ALTER TABLE likes ADD PRIMARY KEY (user_id, post_id);
  ALTER TABLE reposts ADD PRIMARY KEY (user_id, post_id)`;

export const VACUUM_TUNED = `VACUUM ANALYZE ${['users', 'follows', 'blocks', 'bookmarks', 'likes', 'reposts', 'posts', 'entries'].map((table) => `tuned.${table}`).join()}`;
