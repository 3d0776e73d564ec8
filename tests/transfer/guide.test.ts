// Runs the commands of "Move an existing app" as they stand in the manual, against an app that goes on writing.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { eventsOf } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { commandsIn, runScript } from '../support/manual.ts';
import { freshStores } from '../support/stores.ts';
import { folderWith } from './files.ts';

const [SCRIPT, TRY, IMPORT, CATCH_UP, CUT_OVER, LOAD_IDS, EXPORT] = commandsIn('docs/apps/moving-an-app.md');

const ROW = 'id serial PRIMARY KEY, created_at timestamptz DEFAULT clock_timestamp(), deleted_at timestamptz';
const OLD_APP = `
  CREATE TABLE users (${ROW}, auth_id text DEFAULT 'idp|' || gen_random_uuid(), username text, name text, bio text, private boolean);
  CREATE TABLE follows (follower_id int, followee_id int, approved boolean, created_at timestamptz DEFAULT now(), UNIQUE (follower_id, followee_id));
  CREATE TABLE posts (${ROW}, user_id int, body text, visibility text);
  CREATE TABLE comments (${ROW}, post_id int, parent_id int, user_id int, body text);
  CREATE TABLE likes (user_id int, post_id int, created_at timestamptz DEFAULT now(), UNIQUE (user_id, post_id))`;

/** The old app's writes, each with how often it happens. `n` differs each time. */
function writesOf(n, any) {
  const [user, other, post, comment] = ['users', 'users', 'posts', 'comments'].map(
    (table) => `(SELECT id FROM ${table} ORDER BY md5(id || '${any()}') LIMIT 1)`,
  );
  const one = (table) => `ctid = (SELECT ctid FROM ${table} ORDER BY md5(ctid::text || '${n}') LIMIT 1)`;
  const visibility = `(ARRAY['public', 'public', 'friends', 'draft'])[${(n % 4) + 1}]`;
  return [
    [
      8,
      `INSERT INTO users (username, name, bio, private) VALUES ('made_${n}', 'Made, "${n}"', 'bio', ${n % 5 === 0})`,
    ],
    [40, `INSERT INTO follows SELECT ${user}, ${other}, ${n % 4 !== 0} ON CONFLICT DO NOTHING`],
    [
      20,
      `INSERT INTO posts (user_id, body, visibility) VALUES (${user}, e' post ${n},\\n#tea', ${visibility})`,
    ],
    [
      10,
      `INSERT INTO comments (post_id, user_id, body) SELECT id, ${user}, 'comment ${n}' FROM posts WHERE id = ${post}`,
    ],
    [
      10,
      `INSERT INTO comments (post_id, parent_id, user_id, body) SELECT post_id, id, ${user}, 'answer ${n}' FROM comments WHERE id = ${comment}`,
    ],
    [25, `INSERT INTO likes SELECT ${user}, id FROM posts WHERE id = ${post} ON CONFLICT DO NOTHING`],
    [2, `UPDATE users SET bio = NULL, username = 'renamed_${n}', private = NOT private WHERE id = ${user}`],
    [2, `UPDATE follows SET approved = true WHERE ${one('follows')}`],
    [3, `UPDATE posts SET body = 'edited ${n}', visibility = ${visibility} WHERE id = ${post}`],
    [1, `UPDATE posts SET deleted_at = now() WHERE id = ${post}`],
    [1, `UPDATE comments SET deleted_at = now() WHERE id = ${comment}`],
    [1, `DELETE FROM follows WHERE ${one('follows')}`],
    [1, `DELETE FROM likes WHERE ${one('likes')}`],
  ].flatMap(([weight, sql]) => Array(weight).fill(sql));
}

// What the old app would show each person. An unanswered request to a public account counts as a follow.
const OLD_FEEDS = `SELECT reader.auth_id AS subject, coalesce((SELECT json_agg(json_build_object('text', body,
      'replyCount', (SELECT count(*) FROM comments JOIN users ON users.id = comments.user_id
        WHERE post_id = posts.id AND parent_id IS NULL AND num_nonnulls(comments.deleted_at, users.deleted_at) = 0),
      'likes', (SELECT count(*) FROM likes JOIN users ON users.id = likes.user_id WHERE post_id = posts.id AND users.deleted_at IS NULL)
    ) ORDER BY body COLLATE "C")
    FROM posts JOIN users author ON author.id = user_id WHERE num_nonnulls(posts.deleted_at, author.deleted_at) = 0
      AND (author.id = reader.id OR visibility <> 'draft' AND EXISTS (
        SELECT FROM follows WHERE (follower_id, followee_id) = (reader.id, author.id) AND (approved OR NOT author.private)))), '[]') AS feed
  FROM users reader WHERE deleted_at IS NULL ORDER BY id LIMIT 12`;

const POST = `node { id text replyCount reactionCounts { count } author { handle followerCount postCount }
  thread(first: 20) { edges { node { id text replyTo { id } } } } }`;

test('an app that goes on writing moves with no difference, and moves off again whole', async () => {
  const old = await freshStores({ migrated: false });
  const db = new pg.Client(old.urls.DATABASE_URL);
  await db.connect();
  onTestFinished(() => db.end().then(old.drop));
  const [app, empty, cwd] = await Promise.all([startApp(), startApp(), folderWith()]);
  const env = { ...app.settings, APP_DATABASE_URL: old.urls.DATABASE_URL };
  const follow = async (block) => (await runScript(`${SCRIPT}\n${block}`, { cwd, env })).stdout;

  const random = seededRandom(Number(process.env.SEED ?? 1));
  let count = 0;
  const write = async () => {
    const writes = writesOf(++count, random);
    await db.query(String(writes[count <= 20 ? 0 : Math.floor(random() * writes.length)]));
  };
  /** Paced by the old app's own database, so that a slow machine does not change how much differs. */
  async function whileWriting(block) {
    const [done, last] = [follow(block), count + 150];
    while (count < last) await write().then(() => db.query('SELECT pg_sleep(0.005)'));
    return done;
  }
  await db.query(OLD_APP);
  while (count < 2000) await write();

  expect(await whileWriting(TRY)).not.toContain('accounts created');
  expect(await whileWriting(IMPORT)).toMatch(/posts: \d{3} imported/);
  await db.query(
    'UPDATE users SET deleted_at = now() WHERE id = (SELECT user_id FROM comments ORDER BY id DESC LIMIT 1)',
  );
  expect(await whileWriting(CATCH_UP)).toMatch(/users: end "idp\|[^]*posts: add /);
  expect(await follow(CUT_OVER)).toMatch(/No difference\.[^]*Differences: 0\./);

  await follow(`${LOAD_IDS}\n${EXPORT}`);
  expect(await empty.cli(['import', 'all', join(cwd, 'backup')])).toMatchObject({
    exitCode: 0,
    stderr: '',
  });
  const { rows: readers } = await db.query(OLD_FEEDS);
  expect(readers.flatMap(({ feed }) => feed).length).toBeGreaterThan(100);
  for (const { subject, feed } of readers) {
    const [moved, movedAgain] = await Promise.all(
      [app, empty].map(async (one) => (await one.signIn(subject)).edges('feed LIST()', POST, 10)),
    );
    expect(movedAgain).toEqual(moved);
    const shown = moved.map(({ node: { text, replyCount, reactionCounts } }) => ({
      text,
      replyCount,
      likes: reactionCounts[0]?.count ?? 0,
    }));
    expect(shown.toSorted((a, b) => (a.text < b.text ? -1 : 1))).toEqual(feed);
  }
  const { rows } =
    await db.query(`SELECT fanline_id AS id, body FROM fanline_ids JOIN posts ON fanline_ids.id = 'post-' || posts.id
    WHERE deleted_at IS NULL ORDER BY posts.id LIMIT 1`);
  expect(await app.staff.viewPost(rows[0])).toEqual({ text: rows[0].body });
});

test("the guide's handler of a deletion spares the row of another author whose id a user has copied", async () => {
  const [, statement] = /```sql\n([^]*?)```/.exec(readFileSync('docs/apps/moving-an-app.md', 'utf8'));
  const [app, old] = await Promise.all([startApp(), freshStores({ migrated: false })]);
  const db = new pg.Client(old.urls.DATABASE_URL);
  await db.connect();
  onTestFinished(() => db.end().then(old.drop));
  const [owner, forger] = await app.signUpAll('owner', 'forger');
  await db.query(
    `${OLD_APP}; INSERT INTO users (auth_id) VALUES ('${owner.subject}'), ('${forger.subject}'); INSERT INTO posts (user_id) VALUES (1)`,
  );
  const rowsDeletedFor = async (author) => {
    const post = await author.post('a', { clientId: 'post-1' });
    await app.drain();
    const [{ postClientId, userSubject }] = await eventsOf(app, () => author.deletePost(post));
    return (await db.query(statement, [postClientId, userSubject])).rowCount;
  };
  expect([await rowsDeletedFor(forger), await rowsDeletedFor(owner)]).toEqual([0, 1]);
});
