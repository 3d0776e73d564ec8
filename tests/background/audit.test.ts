// The audit reads in steps and in batches. These tests put the faults at their ends, and beyond them.
import { fillTimeline, timelineKey } from '@fanline/feed';
import { auditDays, dayOf, defineSumComparison } from '@fanline/platform';
import { FOLLOWERS } from '@fanline/users';
import { expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { IS_LONG } from '../support/long.ts';

const app = useApp();

const kindsAndOwners = (differences) => differences.map(({ kind, userId }) => [kind, userId]);

/** Gives the account followers who exist only as rows: 1 to `count`, which is below any account's id. */
async function addFollowers(own, userId, count) {
  const fans = `FROM generate_series(1, ${count}) AS fan`;
  await own.sql(`INSERT INTO followers (user_id, follower_id, since, version, state)
    SELECT ${userId}, fan, '2024-03-04', 1, 2 ${fans}`);
  return fans;
}

test('sums are compared to the end, whichever table fills a step', async () => {
  // Key 2 lies across the end of a step, key 4 is larger than one, and key 6 fills a step of the counts.
  await app.sql(`CREATE TABLE things AS SELECT owner::bigint
      FROM (VALUES (1, 19990), (2, 20), (3, 1), (4, 20001), (5, 2), (7, 1), (9, 1)) AS sizes (owner, size), generate_series(1, size);
    CREATE TABLE thing_counts AS SELECT owner::bigint, count
      FROM (VALUES (1, 19990, 1), (2, 10, 2), (3, 2, 1), (4, 20000, 1), (5, 2, 1), (6, 0, 20001), (8, 1, 1)) AS sizes (owner, count, slots),
      generate_series(1, slots)`);
  const compare = defineSumComparison(
    { table: 'things', key: ['owner'], amounts: ['1'] },
    { table: 'thing_counts', key: ['owner'], amounts: ['count'] },
  );
  const suspects = [];
  for await (const key of compare(app.platform, '1', 8n)) suspects.push(key);
  expect(suspects).toEqual(['3', '4', '6', '7', '8']);
});

test('among many readers, only those whose timelines lack a pushed post or are out of order are found', async () => {
  const follows = Array.from({ length: 60 }, (_, at) => ({
    follower: `reader${at}`,
    followee: `star${at % 2}`,
  }));
  await importRows(app.config, { follows });
  const stars = await Promise.all(['star0', 'star1'].map((subject) => app.signInExisting(subject)));
  for (const star of [...stars, ...stars]) await star.post('news');
  await app.drain();
  const rows = await app.sql(`SELECT id, subject FROM users WHERE subject LIKE 'reader%' ORDER BY id`);
  const readers = rows.map(({ id }) => BigInt(id));
  await Promise.all(readers.slice(1).map((id) => fillTimeline(app.platform, id)));
  const { redis } = app.platform;
  const keyOf = (id) => timelineKey(app.config, id);

  // The second star's posts count as pulled, so its readers' timelines need not hold them.
  await app.sql(
    'INSERT INTO pull_authors SELECT $1, max(id) FROM posts WHERE author_id = $1',
    stars[1].rowId,
  );
  const [pushed, pulled] = [/[02468]$/, /[13579]$/].map((ending) =>
    readers.filter((_id, at) => at > 0 && ending.test(rows[at].subject)),
  );
  const [lacking, disordered] = [[pushed[0], pushed.at(-1)], pulled[12]];
  for (const id of [...lacking, pulled[3]]) await redis.lpop(keyOf(id));
  await redis.lpush(keyOf(disordered), await redis.lindexBuffer(keyOf(disordered), 1));

  const faulty = readers.filter((id) => [...lacking, disordered].includes(id)).map((id) => ['timeline', id]);
  expect(kindsAndOwners(await differencesIn(app, { runSize: 7 }))).toEqual(faulty);
  expect(kindsAndOwners(await differencesIn(app, { repair: true }))).toEqual(faulty);
  expect(await differencesIn(app)).toEqual([]);
});

test('faults are found at the end of a step of links or posts, and behind it', async () => {
  const own = await startApp();
  const [star, author] = await own.signUpAll('star', 'author');
  await own.drain();
  const fans = await addFollowers(own, star.rowId, 2003);
  await own.sql(`INSERT INTO relationships (user_id, other_id, since, version, state)
    SELECT fan, ${star.rowId}, '2024-03-04', 1, 2 ${fans} WHERE fan NOT IN (2000, 2001)`);
  await own.sql(`INSERT INTO follower_counts VALUES (${star.rowId}, 0, 2003)`);

  // Post 2000 has a tag and post 2001 is a reply, and neither is in its index.
  await own.sql(`INSERT INTO posts (author_id, id, text)
    SELECT ${author.rowId}, id, CASE WHEN id = 2000 THEN '＃tea' ELSE 'plain' END FROM generate_series(1, 2000) AS id`);
  await own.sql(`INSERT INTO post_counts VALUES (${author.rowId}, 2000)`);
  await own.sql(`INSERT INTO posts (author_id, id, text, reply_to_author_id, reply_to_id, root_author_id, root_id)
    VALUES (${author.rowId}, 2001, 'reply', ${author.rowId}, 1, ${author.rowId}, 1)`);

  const found = (await differencesIn(own)).map(({ kind, detail }) => `${kind}: ${detail}`);
  const unsearched = found.filter((line) => line.startsWith('post-search'));
  expect(unsearched).toHaveLength(2001);
  expect(found.filter((line) => !unsearched.includes(line))).toEqual([
    'follower-index: the row of u2000 says "none" and is indexed as "following"',
    'follower-index: the row of u2001 says "none" and is indexed as "following"',
    `tags: p2000_${author.rowId} has 1 missing, 0 stale`,
    `reply-index: the row of ${author.id} says "reply" and is indexed as "none"`,
    `thread-index: the row of ${author.id} says "reply" and is indexed as "none"`,
  ]);
});

test.runIf(IS_LONG)('a day and an author with more rows than a step are counted exactly', async () => {
  const own = await startApp();
  const star = await own.signUp('star');
  await own.drain();
  await own.sql(
    `INSERT INTO posts (author_id, id, text) SELECT ${star.rowId}, id, 'plain' FROM generate_series(1, 20001) AS id`,
  );
  expect(await differencesIn(own)).toEqual([
    { kind: 'post-count', userId: star.rowId, detail: 'by audience, stored 0,0,0,0 and counted 20001,0,0,0' },
  ]);

  await addFollowers(own, star.rowId, 20_001);
  const day = { target: String(star.rowId), day: dayOf(new Date('2024-03-04')) };
  const days = [{ ...day, day: day.day - 1 }, day, { ...day, day: day.day + 1 }];
  expect(await auditDays(FOLLOWERS, own.platform, days, true)).toEqual([{ ...day, gap: 20_001 }]);
  expect(await auditDays(FOLLOWERS, own.platform, days, false)).toEqual([]);
});
