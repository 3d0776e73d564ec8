import { expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { fanline } from '../support/launch.ts';
import { connectAsRelease2, restoreDump } from '../support/old-releases.ts';

const STAR = '3771943691483561984';
const oldPost = (id, text) => `INSERT INTO posts (author_id, id, text) VALUES (${STAR}, ${id}, '${text}');
  UPDATE post_counts SET count = count + 1 WHERE user_id = ${STAR}`;

test('workers index the stored posts after the migration, and what release 2 has done meanwhile after the finish', async () => {
  const { urls, sql } = await restoreDump();
  const words = ['kept', 'edited', 'deleted', 'erased'];
  await sql(
    `SET search_path = fanline; ${words.map((word, at) => oldPost(at + 1, `relic ${word}`)).join(';')}`,
  );
  expect(await fanline(['migrate'], urls)).toMatchObject({ exitCode: 0 });
  // With such long posts, a step of the sweep takes only 50.
  const app = await startApp(
    { MAX_POST_LENGTH: '100000', REACTION_KINDS: 'like,wow' },
    { urls, workers: false },
  );
  const old = await connectAsRelease2(urls.DATABASE_URL);
  await old.query(Array.from({ length: 60 }, (_item, at) => oldPost(100 + at, 'filler')).join(';'));
  const found = (text) => app.signedOut.entries(`searchPosts LIST(text: "${text}")`, 100);
  expect(await found('relic')).toEqual([]);
  await app.startWorkers().then(() => app.drain());
  expect(await found('relic')).toEqual(words.map((word) => `relic ${word}`).toReversed());
  expect(await found('filler')).toHaveLength(60);

  // Its own workers finish the events of these.
  await old.query(`${oldPost(5, 'relic new')}; UPDATE posts SET text = 'relic changed' WHERE id = 2;
    UPDATE posts SET text = '', deleted_at = now() WHERE id = 3; DELETE FROM posts WHERE id = 4;
    UPDATE post_counts SET count = count - 2 WHERE user_id = ${STAR}`);
  expect(await fanline(['migrate', '--finish'], urls)).toMatchObject({ exitCode: 0 });
  await app.drain();
  await expect.poll(() => found('relic')).toEqual(['relic new', 'relic changed', 'relic kept']);
  expect(await found('changed')).toEqual(['relic changed']);
  expect(await differencesIn(app)).toEqual([]);
});
