import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { ofList, ofUser, texts } from '../support/client.ts';
import { open } from '../support/streams.ts';
import { load } from '../transfer/files.ts';

const app = useApp({ FANOUT_THRESHOLD: '2' });
const FEED = 'feed LIST()';
const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();

const hide = (reader, other) => reader.updateFollow(other, { showsReposts: false });
const show = (reader, other) => reader.updateFollow(other, { showsReposts: true });

test.each(['pushed', 'pulled'])(
  "hiding an account's %s reposts works at once in every feed, and not on its profile",
  async (way) => {
    const [reader, ann] = await readerFollowing(app, 'ann');
    const stranger = await app.signUp('stranger');
    if (way === 'pulled') await stranger.follow(ann);
    await app.drain();
    const [list, { headCursor }] = [await reader.makeList('all', ann), await reader.feed()];
    const post = await stranger.post('shared');
    await ann.post('own');
    await ann.mark('repost', post);
    await app.drain();
    const seen = async () => {
      const { forYou, newPostCount } = await reader.ask(
        `{ newPostCount(since: "${headCursor}") forYou(first: 50) { edges { reason node { text } } } }`,
      );
      const { explainFeed } = await app.staff.ask(
        `{ explainFeed(userId: "${reader.id}", postId: "${post.id}") { rule } }`,
      );
      return {
        home: await reader.entries(FEED, 1),
        list: await reader.entries(ofList(list, 'feed')),
        forYou: forYou.edges.filter(({ reason }) => reason === 'FOLLOWED').length,
        newPostCount,
        ...explainFeed,
      };
    };
    const both = [`shared via ${ann.handle}`, 'own'];
    await hide(reader, ann);
    expect(await seen()).toEqual({
      home: ['own'],
      list: ['own'],
      forYou: 1,
      newPostCount: 1,
      rule: 'reposts shown',
    });
    expect(await reader.entries(ofUser(ann, 'posts', 'reposts: true'))).toEqual(both);
    await show(reader, ann);
    expect(await seen()).toEqual({
      home: both,
      list: both,
      forYou: 2,
      newPostCount: 2,
      rule: 'own or followed',
    });
  },
);

test("a hidden repost leaves room for another account's, whichever came first", async () => {
  const [reader, ann, bob] = await readerFollowing(app, 'ann', 'bob');
  const post = await app.backendFor(await app.signUp('stranger')).post('shared', { createdAt: hoursAgo(3) });
  await load(app, 'reposts', `user,post,created_at\n${ann.subject},${post.id},${hoursAgo(1)}`);
  await bob.mark('repost', post);
  await app.drain();
  const via = (account) => [`shared via ${account.handle}`];
  for (const [change, account, entries] of [
    [hide, ann, via(bob)],
    [hide, bob, []],
    [show, ann, via(ann)],
    [show, bob, via(ann)],
  ]) {
    await change(reader, account);
    expect(await reader.entries(FEED, 1)).toEqual(entries);
  }
});

test("a hidden repost gives no notice, and another account's repost of that post does", async () => {
  const [reader, ann, bob] = await readerFollowing(app, 'ann', 'bob');
  const post = await (await app.signUp('stranger')).post('shared');
  await hide(reader, ann);
  await app.drain();
  const stream = open('SSE', reader, 'subscription { postAdded { repostedBy { handle } } }');
  await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(1);
  for (const account of [ann, bob]) await account.mark('repost', post).then(() => app.drain());
  await expect
    .poll(() => stream.results)
    .toEqual([{ data: { postAdded: { repostedBy: { handle: bob.handle } } } }]);
});

test('a page is full under more hidden reposts than one operation may pass over', async () => {
  const [reader, ann, bob] = await readerFollowing(app, 'ann', 'bob');
  const list = await reader.makeList('all', ann, bob);
  const written = [...(await ann.postMany('ann', 2)), ...(await bob.postMany('bob', 2))];
  const post = await (await app.signUp('stranger')).post('shared');
  await ann.mark('repost', post);
  await app.drain();
  await app.sql(
    `INSERT INTO posts SELECT (json_populate_record(posts, json_build_object('id', id + number))).*
    FROM posts, generate_series(1, 25000) AS number WHERE author_id = $1 AND repost_id IS NOT NULL`,
    ann.rowId,
  );
  await hide(reader, ann);
  const page = 'feed(first: 4) { edges { node { text } } }';
  expect(texts((await reader.ask(`{ ${page} }`)).feed)).toEqual([
    ...written.slice(2),
    ...written.slice(0, 2),
  ]);
  expect(texts((await reader.ask(`{ userList(id: "${list.id}") { ${page} } }`)).userList.feed)).toHaveLength(
    4,
  );
});
