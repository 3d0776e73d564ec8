// The rows that are derived from posts and marks: sweeps after a deletion, late events, and the audit.
import { defineCountAudit } from '@fanline/platform';
import { expect, test } from 'vitest';
import { workOn } from '../../platform/src/events/consumer.ts';
import { SUBSCRIBERS } from '../../cli/src/features.ts';
import { MARKS } from '../../subgraphs/posts/src/marks/association.ts';
import { startApp } from '../support/app.ts';
import { ofPost } from '../support/client.ts';
import { load } from '../transfer/files.ts';

const COUNTS = 'replyCount repostCount reactionCounts { count }';

async function rowsLeft(app) {
  const sizes = {};
  for (const from of [
    'marks',
    'markers',
    'marker_counts',
    'tagged_posts',
    'posts WHERE repost_id IS NOT NULL',
  ])
    sizes[from] = (await app.sql(`SELECT FROM ${from}`)).length;
  return Object.entries(sizes).filter(([, size]) => size > 0);
}

const expectCleanAudit = async (app) =>
  expect((await app.cli(['audit'])).stdout).toContain('Differences: 0.');

/** Works off the account's events and what follows from them, and leaves all others waiting. */
async function finishEventsOf(app, { rowId }, kind) {
  for (;;) {
    const rows = await app.sql('SELECT id FROM outbox WHERE user_id = $1 AND kind = $2', rowId, kind);
    if (rows.length === 0) return;
    await workOn(
      app.platform,
      SUBSCRIBERS,
      rows.map(({ id }) => ({ userId: rowId, id: BigInt(id) })),
    );
  }
}

test.each([
  ['post', 'post.deleted', (author, post) => author.deletePost(post)],
  ["post's author", 'account.deleted', (author) => author.deleteAccount()],
])(
  'deleting a %s sweeps its marks and tags, those that are indexed afterwards too',
  async (_title, kind, remove) => {
    const app = await startApp();
    const [author, early, late] = await app.signUpAll('author', 'early', 'late');
    const post = await author.post('#tea');
    const crowd = Array.from({ length: 600 }, (_, index) => `fan${index},${post.id}`);
    for (const file of ['reactions', 'reposts']) await load(app, file, `user,post\n${crowd.join('\n')}`);
    await early.mark('react', post).then(() => early.mark('unreact', post));
    await app.drain();
    expect(await rowsLeft(app)).toHaveLength(5);
    await app.stopWorkers();
    await Promise.all([late.mark('react', post), late.mark('repost', post)]);
    await remove(author, post);
    await finishEventsOf(app, author, kind);
    await app.startWorkers().then(() => app.drain());
    // A second worker may have been given the same event, and still be taking its row out again.
    await expect.poll(() => rowsLeft(app)).toEqual([]);
    await expectCleanAudit(app);
  },
);

test("deleting an account takes its replies and marks out of others' counts, whenever their events come", async () => {
  const app = await startApp();
  const [author, leaver, other] = await app.signUpAll('author', 'leaver', 'other');
  const [early, late] = [await author.post('early'), await author.post('late')];
  const actOn = (post) =>
    Promise.all([leaver.reply(post, 'gone'), leaver.mark('react', post), leaver.mark('repost', post)]);
  const [reply] = await actOn(early);
  await other.reply(reply, 'stays');
  await app.drain();
  await app.stopWorkers();
  await actOn(late);
  await leaver.deleteAccount();
  await finishEventsOf(app, leaver, 'account.deleted');
  await app.startWorkers().then(() => app.drain());
  for (const post of [early, late])
    await expect
      .poll(() => author.viewPost(post, COUNTS))
      .toEqual({
        replyCount: 0,
        repostCount: 0,
        reactionCounts: [],
      });
  expect(await author.entries(ofPost(early, 'thread'))).toEqual(['stays']);
  await expectCleanAudit(app);
  // The counts of a live post stay, at zero.
  expect(await rowsLeft(app)).toEqual([['marker_counts', expect.any(Number)]]);
  await author.deletePost(early).then(() => author.deleteAccount());
  await app.drain();
  expect(await rowsLeft(app)).toEqual([]);
});

test("a reply's deletion wins over its creation in either order", async () => {
  const app = await startApp({}, { workers: false });
  const author = await app.signUp('author');
  const root = await author.post('root');
  await author.deletePost(await author.reply(root, 'regret'));
  for (const kind of ['post.deleted', 'post.created']) await finishEventsOf(app, author, kind);
  expect(await app.signedOut.viewPost(root, 'replyCount')).toEqual({ replyCount: 0 });
  await expectCleanAudit(app);
});

test('the audit finds a lost count behind a post with more reactions than it reads at once', async () => {
  const app = await startApp();
  const author = await app.signUp('author');
  const [large, small] = [await author.post('large'), await author.post('small')];
  await author.mark('react', small).then(() => app.drain());
  await app.sql('DELETE FROM marker_counts');
  const key = `${author.rowId}, ${large.id.slice(1).split('_')[0]}, 'like'`;
  await app.sql(`INSERT INTO markers (author_id, post_id, kind, user_id, state, since, version)
    SELECT ${key}, fan, 1, now(), 1 FROM generate_series(1, 20001) AS fan`);
  const found = await defineCountAudit(MARKS)(app.platform, [author.rowId], true);
  expect(found.map(({ detail }) => /counted \d+/.exec(detail)[0])).toEqual(['counted 20001', 'counted 1']);
  expect(await author.viewPost(small, 'reactionCounts { count }')).toEqual({
    reactionCounts: [{ count: 1 }],
  });
});

test('the audit finds and mends each index and count, and takes work on its way for no fault', async () => {
  const app = await startApp();
  const [author, fan] = await app.signUpAll('author', 'fan');
  const post = await author.post('#tea');
  const act = (client) =>
    Promise.all([
      client.reply(post, 'reply'),
      client.mark('react', post),
      client.mark('repost', post),
      client.post('#more'),
    ]);
  await act(fan);
  await app.drain();
  await app.stopWorkers();
  await act(author);
  await expectCleanAudit(app);
  await app.startWorkers().then(() => app.drain());
  const read = () =>
    Promise.all([
      app.signedOut.viewPost(post, COUNTS),
      ...['replies', 'thread'].map((list) => app.signedOut.entries(ofPost(post, list))),
      ...['reactors', 'reposters'].map((list) => app.signedOut.people(ofPost(post, list))),
      app.signedOut.entries('taggedPosts LIST(tag: "tea")'),
    ]);
  const before = await read();

  for (const damage of [
    `DELETE FROM markers WHERE user_id = ${fan.rowId}`,
    `DELETE FROM replies WHERE replier_id = ${fan.rowId}`,
    'DELETE FROM thread_replies',
    `DELETE FROM tagged_posts WHERE tag = 'tea'`,
    `INSERT INTO tagged_posts (tag, post_id, author_id) VALUES ('stray', 5, ${fan.rowId})`,
    'UPDATE post_counts SET count = count + 1',
  ])
    await app.sql(damage);
  const { stdout } = await app.cli(['audit', '--repair']);
  expect(new Set(stdout.match(/^[\w-]+(?= of u)/gm))).toEqual(
    new Set([
      'post-count',
      'tags',
      'reply-index',
      'reply-count',
      'thread-index',
      'thread-count',
      'mark-index',
      'mark-count',
      'inbox-count',
    ]),
  );
  expect(await read()).toEqual(before);
  await expectCleanAudit(app);
});
