import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TABLES } from '../../cli/src/features.ts';
import { expireEvents } from '../../subgraphs/activity/src/retention/expire.ts';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { folderWith } from '../transfer/files.ts';

const app = useApp({ FANOUT_THRESHOLD: '2', RATE_LIMITS: 'on' });

const EXPLAIN =
  'query ($userId: ID!, $postId: ID!) { explainFeed(userId: $userId, postId: $postId) { shown rule message } }';
const explain = async (reader, post, staff = app.staff) =>
  (await staff.ask(EXPLAIN, { userId: reader.id, postId: post.id })).explainFeed;

test('nobody but staff may erase, moderate or explain', async () => {
  const [person, other] = await app.signUpAll('person', 'other');
  const post = await person.post('mine');
  for (const [client, code] of [
    [person, 'FORBIDDEN'],
    [app.backendFor(person), 'FORBIDDEN'],
    [app.signedOut, 'UNAUTHENTICATED'],
  ])
    for (const ask of [
      () => client.erase(other),
      () => client.entries('recentPosts LIST()'),
      () => explain(person, post, client),
    ])
      await expect(ask()).rejects.toMatchObject({ code });
});

test('staff erase a suspended account, and a suspended person deletes their own', async () => {
  const [erased, leaver] = await app.signUpAll('erased', 'leaver');
  for (const account of [erased, leaver]) await app.staff.suspend(account);
  for (let time = 0; time < 2; time++)
    expect(await app.staff.erase(erased)).toEqual({ eraseAccount: { deletedId: erased.id } });
  await leaver.deleteAccount();
  for (const account of [erased, leaver]) expect(await app.staff.view(account, 'id')).toBeNull();
  await expect(app.staff.erase({ id: 'u1' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test('recentPosts has every live post and reply, newest first', async () => {
  const [a, b] = await app.signUpAll('a', 'b');
  const open = await a.post('open');
  await a.post('own', { audience: 'ONLY_ME' });
  await b.reply(open, 'reply');
  await Promise.all([b.mark('repost', open), a.post('deleted').then((post) => a.deletePost(post))]);
  await app.staff.suspend(b);
  expect((await app.staff.entries('recentPosts LIST()', 2)).slice(0, 3)).toEqual(['reply', 'own', 'open']);
});

test.each([
  ['not muted', (s) => s.reader.act('mute', s.author)],
  ['own or followed', (s) => s.reader.act('unfollow', s.author)],
  ['no muted word', (s) => s.reader.muteWord('it')],
  ['no block', (s) => s.author.act('block', s.reader)],
  ['in the audience', (s) => s.author.updatePost(s.post, { audience: 'CLOSE_FRIENDS' })],
  ['author not suspended', (s) => app.staff.suspend(s.author)],
  ['not deleted', (s) => s.author.deletePost(s.post)],
  ['no reply', async (s) => (s.post = await s.author.reply(await s.reader.post('root'), 'it'))],
])('explainFeed names the rule "%s", and agrees with the feed', async (rule, hide) => {
  const [reader, author] = await readerFollowing(app, 'author');
  const s = { reader, author, post: rule === 'no reply' ? null : await author.post('it') };
  await hide(s).then(() => app.drain());
  expect(await explain(reader, s.post)).toEqual({
    shown: false,
    rule,
    message: expect.stringMatching(/^The post is not in the feed, because (?!the rule)/),
  });
  expect(await reader.wholeFeed()).not.toContain('it');
});

test('explainFeed says how a post travels, also as a repost, and so does the command', async () => {
  const [reader, small, large] = await readerFollowing(app, 'small', 'large');
  const stranger = await app.signUp('stranger');
  await stranger.follow(large);
  await app.pauseWorkers();
  const [pushed, pulled, reposted] = await Promise.all([small, large, stranger].map((it) => it.post('a')));
  await small.mark('repost', reposted);
  const says = async (post, words) =>
    expect(await explain(reader, post)).toEqual({
      shown: true,
      rule: 'own or followed',
      message: expect.stringContaining(words),
    });
  await says(pushed, 'still waiting in the outbox');
  await app.startWorkers().then(() => app.drain());
  await says(pushed, 'pushed');
  await says(pulled, 'pulled');
  await says(reposted, `as a repost by @${small.handle}, and it is pushed`);
  await stranger.act('block', small);
  expect(await explain(reader, reposted)).toMatchObject({ shown: false, rule: 'repost holds' });

  for (const account of [reader.id, `@${reader.handle}`])
    expect((await app.cli(['explain', account, pushed.id])).stdout).toBe(
      `${(await explain(reader, pushed)).message}\nRule: own or followed`,
    );
  expect((await app.cli(['explain', reader.id, 'p1_1'])).stderr).toBe('fanline: No such post: p1_1');
  expect((await app.cli(['explain', 'nobody', pushed.id])).stderr).toContain(
    'No account has the id or the handle nobody',
  );
});

async function accountWithSubject(name) {
  const client = await app.signIn(`${name}@mail.example`);
  const { user } = (
    await client.ask(`mutation { createAccount(input: { handle: "${name}_handle" }) { user { id } } }`)
  ).createAccount;
  return Object.assign(client, user, { handle: `${name}_handle` });
}

test("one person's export has their own data, and no secret of another", async () => {
  const [me, friend, blocker, hidden] = await Promise.all(
    ['me', 'friend', 'blocker', 'hidden'].map(accountWithSubject),
  );
  await Promise.all([me.follow(friend), me.follow(hidden), friend.follow(me)]);
  const [mine, theirs] = [
    await me.post('my words', { audience: 'ONLY_ME' }),
    await friend.post('their words'),
  ];
  await Promise.all([
    me.mark('react', theirs),
    me.mark('repost', theirs),
    me.mark('bookmark', theirs),
    friend.mark('bookmark', theirs),
    me.act('mute', friend),
    me.setCloseFriend(friend),
  ]);
  await Promise.all([blocker.act('block', me), friend.act('mute', me), friend.setCloseFriend(me)]);

  await Promise.all([
    me.muteWord('tea'),
    friend.muteWord('their words'),
    me.makeList('mine', friend, hidden),
    blocker.makeList('theirs', me),
  ]);
  await app.staff.suspend(hidden);

  const folder = join(await folderWith(), 'out');
  expect((await app.cli(['export', folder, '--subject', me.subject])).stdout).toContain(
    '1 user, 0 blocks, 2 follows, 1 close_friend, 1 mute, 0 spaces, 0 members, 0 dismissals, 1 muted_word, 1 post, 1 repost, 1 reaction, 0 votes, 1 bookmark, 0 muted_threads, 0 shown_less, 0 pins, 0 followed_tags, 0 feed_markers, 2 lists, 0 reports, 0 reported_contents, 0 decisions, 0 cases, 0 inbox_settings',
  );
  const all = (
    await Promise.all((await readdir(folder)).map((file) => readFile(join(folder, file), 'utf8')))
  ).join();
  for (const own of [me.subject, mine.id, 'my words', theirs.id, friend.handle, hidden.id])
    expect(all).toContain(own);
  for (const secret of [friend.subject, hidden.subject, hidden.handle, blocker.id, 'their words'])
    expect(all).not.toContain(secret);

  expect((await app.cli(['import', 'all', folder])).stderr).toContain("one person's export");
  expect((await app.cli(['export', `${folder}2`, '--subject', 'nobody'])).stderr).toContain(
    'No account has the subject nobody',
  );
});

async function placesWith(word) {
  const places = [];
  for (const table of Object.keys(TABLES))
    if ((await app.sql(`SELECT FROM ${table} AS found WHERE found::text ILIKE $1`, `%${word}%`)).length > 0)
      places.push(table);
  const { redis } = app.platform;
  for (const key of await redis.keys(`${app.config.STORE_PREFIX}*`)) {
    const read = {
      list: () => redis.lrange(key, 0, -1),
      hash: () => redis.hvals(key),
      string: () => redis.get(key),
    };
    const value = await read[await redis.type(key)]();
    if (`${key} ${value}`.includes(word)) places.push(key);
  }
  return places;
}

test("after an erasure, no store has the account's text or handle, and only the log its subject, until that expires", async () => {
  const [leaver, friend] = [await accountWithSubject('quokka'), await app.signUp('friend')];
  await leaver.update({ displayName: 'Numbat', bio: 'numbat', avatarId: 'numbat', data: { numbat: 1 } });
  await Promise.all([leaver.follow(friend), friend.follow(leaver)]);
  await Promise.all([
    leaver.muteWord('numbat'),
    leaver.followTag('numbat'),
    leaver.makeList('numbat', friend),
    friend.makeList('pals', leaver),
  ]);
  const theirs = await friend.post('hello');
  const post = await leaver.post(`numbat #numbat @${friend.handle}`, {
    mediaIds: ['numbat'],
    data: { numbat: 1 },
  });
  await Promise.all([
    leaver.reply(theirs, 'numbat'),
    leaver.mark('react', theirs),
    leaver.mark('repost', theirs),
  ]);
  await Promise.all([
    friend.reply(post, 'yes'),
    friend.mark('repost', post),
    friend.post('look', { quoteId: post.id }),
  ]);
  await app
    .drain()
    .then(() => Promise.all([leaver.feed(), friend.feed(), leaver.ask('{ forYou { edges { cursor } } }')]));
  expect(await placesWith('numbat')).toEqual(
    expect.arrayContaining(['users', 'posts', 'tagged_posts', 'search_terms']),
  );
  expect(await app.platform.redis.keys(`${app.config.STORE_PREFIX}*`)).not.toEqual([]);

  await app.staff.erase(leaver).then(() => app.drain());
  expect([await placesWith('numbat'), await placesWith(leaver.handle)]).toEqual([[], []]);
  expect(await placesWith(leaver.subject)).toEqual(['change_events']);
  await app.sql('UPDATE change_events SET position = position - 8 * 86400e6');
  await expireEvents.step(app.platform);
  expect(await placesWith('quokka')).toEqual([]);
});
