import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';

const app = useApp();
const MENTIONS = 'mentions { start end user { id } }';
const tagged = (client, tag, first) => client.entries(`taggedPosts LIST(tag: "${tag}")`, first);

test('a mention stays with its account through a rename and an edit, whoever takes the handle', async () => {
  const [author, wren, newcomer, other] = await app.signUpAll('author', 'wren', 'newcomer', 'other');
  const post = await author.post(`😀 @${wren.handle.toUpperCase()}, @later_${wren.handle}`);
  const first = { start: 3, end: 4 + wren.handle.length, user: { id: wren.id } };
  await wren.update({ handle: `was_${wren.handle}` });
  await newcomer.update({ handle: wren.handle });
  await other.update({ handle: `later_${wren.handle}` });
  expect(await author.viewPost(post, MENTIONS)).toEqual({ mentions: [first] });
  const edited = await author.updatePost(post, { text: `${post.text}!` }, MENTIONS);
  expect(edited.mentions).toEqual([first, expect.objectContaining({ user: { id: other.id } })]);
  await wren.deleteAccount();
  expect((await author.viewPost(post, MENTIONS)).mentions[0]).toEqual({ ...first, user: null });
});

test('a mention lets nobody see a post, and does not tell that a hidden account exists', async () => {
  const [author, stranger, banned] = await app.signUpAll('author', 'stranger', 'banned');
  await app.staff.suspend(banned);
  const post = await author.post(`@${stranger.handle} @${banned.handle}`, { audience: 'FOLLOWERS' });
  expect([await stranger.viewPost(post), (await author.viewPost(post, MENTIONS)).mentions.length]).toEqual([
    null,
    1,
  ]);
});

test("a tag's page has no post for followers, of a private account, of a blocker, or that is a reply", async () => {
  const [reader, open, shy, blocker] = await app.signUpAll('reader', 'open', 'shy', 'blocker');
  await Promise.all([reader.follow(open), reader.follow(shy), blocker.act('block', reader)]);
  await shy.update({ isPrivate: true });
  const shown = await open.post('first #Leak');
  await open.post('for followers #leak', { audience: 'FOLLOWERS' });
  await Promise.all([
    shy.post('private #leak'),
    blocker.post('blocker #leak'),
    open.reply(shown, 'reply #leak'),
  ]);
  await open.post('second #ＬＥＡＫ #leak');
  await app.drain();
  for (const [tag, first] of [
    ['leak', 1],
    ['#LEAK', 20],
  ])
    expect(await tagged(reader, tag, first)).toEqual(['second #ＬＥＡＫ #leak', 'first #Leak']);
  for (const odd of ['', '#', 'a\\u0000', 'a'.repeat(5000)]) expect(await tagged(reader, odd)).toEqual([]);
  await shy.update({ isPrivate: false });
  await app.drain();
  expect(await tagged(reader, 'leak')).toContain('private #leak');
});

test('an edit takes a post off its old tags at once, and widening puts it on them', async () => {
  const author = await app.signUp('author');
  const [post, hidden] = [
    await author.post('#old'),
    await author.post('#new once hidden', { audience: 'ONLY_ME' }),
  ];
  await app.drain();
  await app.pauseWorkers();
  expect(await author.updatePost(post, { text: 'now #New' }, 'tags { name start end }')).toEqual({
    tags: [{ name: 'new', start: 4, end: 8 }],
  });
  expect(await tagged(author, 'old')).toEqual([]);
  await author.updatePost(hidden, { audience: 'PUBLIC' });
  await app.startWorkers().then(() => app.drain());
  expect(await tagged(author, 'new')).toEqual(['#new once hidden', 'now #New']);
  expect(await app.sql(`SELECT FROM tagged_posts WHERE tag = 'old'`)).toEqual([]);
});

test('lists under mentions are paid for at 50 mentions a post, and plain fields fit a full page', async () => {
  const reader = await app.signUp('reader');
  const page = (first, user) =>
    reader.send(`{ feed(first: ${first}) { edges { node { mentions { start end user { ${user} } } } } } }`);
  expect((await page(100, 'id handle displayName')).errors).toBeUndefined();
  expect((await page(20, 'followers { edges { cursor } }')).errors[0].extensions.code).toBe('LIMIT_EXCEEDED');
});

test('a Turkish tag is found in either letter case', async () => {
  const author = await app.signUp('author');
  const { text } = await author.post('#İzmir #IŞIK');
  await app.drain();
  expect([await tagged(author, 'izmir'), await tagged(author, 'ışık')]).toEqual([[text], [text]]);
});
