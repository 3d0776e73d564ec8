import { SPACE_LOCKS } from '@fanline/platform';
import { expect, test } from 'vitest';
import { expireNow, FAR_OFF } from '../support/times.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofPost, ofSpace, ofUser, texts } from '../support/client.ts';
import { hold } from '../support/locks.ts';
import { CHANNEL, outcomeOf, PAGE, SECRET, spaceWith } from '../support/spaces.ts';

const app = useApp({ REACTION_KINDS: 'like,down', QUIET_REACTIONS: 'down' });

const feedOf = (client, space, args) => client.entries(ofSpace(space, 'feed', args), 2);
const pinsOf = async (client, space) =>
  (await client.viewSpace(space, 'pinnedPosts { text }')).pinnedPosts.map(({ text }) => text).join('');

test('a post in a space for members is for them, unless its author gives an audience', async () => {
  const [[club, owner], [page]] = await Promise.all([spaceWith(app, SECRET), spaceWith(app, PAGE)]);
  const both = { spaceIds: [club.id, page.id] };
  const view = async (client, post) => {
    const seen = await client.viewPost(post, 'audience spaces { id }');
    return [seen.audience, ...seen.spaces.map(({ id }) => id)];
  };
  expect(await view(owner, await owner.postIn(club, 'a'))).toEqual(['SPACE', club.id]);
  expect(await view(owner, await owner.postIn(page, 'b'))).toEqual(['PUBLIC', page.id]);
  const shared = await owner.post('c', { audience: 'PUBLIC', ...both });
  expect(await view(owner, shared)).toEqual(['PUBLIC', club.id, page.id]);
  expect(await view(app.signedOut, shared)).toEqual(['PUBLIC', page.id]);

  const tooMany = { spaceIds: Array.from({ length: 11 }, (_, at) => `s${at}`) };
  for (const more of [
    both,
    { audience: 'SPACE' },
    { audience: 'SPACE', ...both },
    { replyToId: shared.id, ...both },
    tooMany,
  ])
    await expect(owner.post('no', more)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'spaceIds' });
});

test('an audience never changes to or from SPACE', async () => {
  const [space, owner] = await spaceWith(app, PAGE);
  const [inside, placed] = [
    await owner.postIn(space, 'a', { audience: 'SPACE' }),
    await owner.postIn(space, 'b'),
  ];
  for (const [post, audience] of [
    [inside, 'PUBLIC'],
    [inside, 'ONLY_ME'],
    [placed, 'SPACE'],
  ])
    await expect(owner.updatePost(post, { audience })).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      field: 'audience',
    });
  expect(await owner.updatePost(inside, { text: 'edited', audience: 'SPACE' }, 'text')).toEqual({
    text: 'edited',
  });
});

test('a retry gives the first post, even after an edit and a ban, and other spaces are a conflict', async () => {
  const [space, owner, member] = await spaceWith(app, {}, 'member');
  const post = await member.postIn(space, 'once', { clientId: 'c' });
  await member.updatePost(post, { text: 'edited' });
  await owner.setMembership(space, member, { state: 'BANNED' });
  expect((await member.postIn(space, 'once', { clientId: 'c' })).id).toBe(post.id);
  expect(await outcomeOf(member.post('once', { clientId: 'c' }))).toBe('CONFLICT');
});

test("a SPACE post is not its author's to send to followers, even in a space that everyone reads", async () => {
  const [space] = await spaceWith(app, PAGE);
  const [author, follower] = await app.signUpAll('author', 'follower');
  await follower.follow(author);
  const list = await follower.makeList('list', author);
  await app.drain();
  await follower.feed();
  const post = await author.postIn(space, 'comment #spaceonly', { audience: 'SPACE' });
  await author.reply(post, 'answer');
  await author.update({ isPrivate: true });
  await app.drain();
  expect(await app.signedOut.entries(ofPost(post, 'thread'))).toEqual(['answer']);
  await author.update({ isPrivate: false });
  await app.drain();
  for (const selection of [
    'feed LIST()',
    `userList(id: "${list.id}") { feed LIST() }`,
    'taggedPosts LIST(tag: "spaceonly")',
    ofUser(author, 'posts', 'replies: true'),
  ])
    expect(await follower.entries(selection), selection).toEqual([]);
  expect(await follower.entries(ofUser(author, 'posts', 'spaces: true'))).toEqual([post.text]);
  expect(await author.view(author, 'postCount')).toEqual({ postCount: 0 });
  expect(await outcomeOf(follower.mark('repost', post))).toBe('FORBIDDEN');
  await author.deletePost(post);
  await app.drain();
  expect(await differencesIn(app)).toEqual([]);
});

test.each([
  ['a page', PAGE, { member: 'post reply react', outsider: 'post reply react', banned: '' }],
  ['a channel', CHANNEL, { member: 'reply react', outsider: 'react', banned: '' }],
  ['a club', {}, { member: 'post reply react', outsider: '', banned: '' }],
])('who may post, reply and react in %s', async (_name, settings, expected) => {
  const [space, owner, member, banned] = await spaceWith(app, settings, 'member', 'banned');
  await owner.setMembership(space, banned, { state: 'BANNED' });
  const post = await owner.postIn(space, 'news', { audience: 'SPACE' });
  const reply = await owner.reply(post, 'more');
  for (const [name, client] of Object.entries({ member, banned, outsider: await app.signUp() })) {
    const tries = {
      post: client.postIn(space, 'x'),
      reply: client.reply(reply, 'x'),
      react: client.mark('react', reply),
    };
    const outcomes = await Promise.all(Object.values(tries).map(outcomeOf));
    expect(
      Object.keys(tries)
        .filter((_key, at) => outcomes[at] === 'ok')
        .join(' '),
      name,
    ).toBe(expected[name]);
    expect((await client.viewSpace(space, 'membership { canPost }')).membership.canPost).toBe(
      outcomes[0] === 'ok',
    );
  }
});

test('canPost is false for a suspended member', async () => {
  const [space, owner] = await spaceWith(app, PAGE);
  await app.staff.suspend(owner);
  expect(await owner.viewSpace(space, 'membership { canPost }')).toEqual({ membership: { canPost: false } });
});

test('a ban holds under the public posts of a page, and tells nothing of a club', async () => {
  for (const [settings, outcome] of [
    [PAGE, 'FORBIDDEN'],
    [SECRET, 'ok'],
  ]) {
    const [space, owner, troll] = await spaceWith(app, settings, 'troll');
    await owner.setMembership(space, troll, { state: 'BANNED' });
    const post = await owner.postIn(space, 'review', { audience: 'PUBLIC' });
    expect([await outcomeOf(troll.reply(post, 'x')), await outcomeOf(troll.mark('react', post))]).toEqual([
      outcome,
      outcome,
    ]);
  }
});

test('a banned author cannot bring new text into a club through a post that it lists', async () => {
  const [space, owner, troll] = await spaceWith(app, {}, 'troll');
  const [shown, kept] = [
    await troll.postIn(space, 'a', { audience: 'PUBLIC' }),
    await troll.postIn(space, 'b', { audience: 'ONLY_ME' }),
  ];
  await owner.setMembership(space, troll, { state: 'BANNED' });
  const tries = [
    troll.updatePost(shown, { text: 'x' }),
    troll.reply(shown, 'x'),
    troll.updatePost(kept, { audience: 'PUBLIC' }),
  ];
  expect(await Promise.all(tries.map(outcomeOf))).toEqual(Array(3).fill('FORBIDDEN'));
  await troll.updatePost(shown, { audience: 'FOLLOWERS' });
  await troll.takeOut(space, shown);
  await troll.updatePost(shown, { text: 'mine again' });
});

test('an outsider learns nothing from trying to pin, and cannot make a space wait for its lock', async () => {
  const [space, owner] = await spaceWith(app, {});
  const [outsider, placed, other] = [
    await app.signUp(),
    await owner.postIn(space, 'a', { audience: 'PUBLIC' }),
    await owner.post('b'),
  ];
  const lock = await hold(
    app,
    'SELECT pg_advisory_xact_lock_shared($1, hashint8($2))',
    SPACE_LOCKS,
    space.id.slice(1),
  );
  const tries = [
    outsider.pin(placed, space),
    outsider.pin(other, space),
    outsider.takeOut(space, placed),
    outsider.updateSpace(space, { name: 'x' }),
    outsider.setMembership(space, outsider, { state: 'MEMBER' }),
  ];
  expect(await Promise.all(tries.map(outcomeOf))).toEqual(Array(5).fill('FORBIDDEN'));
  await lock.release();
});

test('one who has left a club keeps their post, and can neither edit it nor read its thread', async () => {
  const [space, owner, member] = await spaceWith(app, SECRET, 'member');
  const post = await member.postIn(space, 'mine');
  const [reply] = [await owner.reply(post, 'between us'), await owner.mark('react', post)];
  await app.drain();
  await member.leave(space);
  expect(await member.viewPost(post, 'text spaces { id }')).toEqual({ text: 'mine', spaces: [] });
  expect(await member.entries(ofPost(post, 'thread'))).toEqual([]);
  expect(await member.people(ofPost(post, 'reactors'))).toEqual([]);
  expect(await member.ask('{ unreadInboxCount }')).toEqual({ unreadInboxCount: 0 });
  expect(await outcomeOf(member.deletePost(reply))).toBe('NOT_FOUND');
  expect([
    await outcomeOf(member.updatePost(post, { text: 'x' })),
    await outcomeOf(member.reply(post, 'x')),
  ]).toEqual(['FORBIDDEN', 'FORBIDDEN']);
  await member.takeOut(space, post);
  expect(await feedOf(owner, space)).toEqual([]);
});

test('one who has left a secret space cannot write there, even if everyone may post', async () => {
  const [space, , leaver] = await spaceWith(app, { ...SECRET, posting: 'EVERYONE' }, 'leaver');
  const post = await leaver.postIn(space, 'mine');
  await app.staff.setMembership(space, leaver, { state: 'NONE' });
  expect(await outcomeOf(leaver.updatePost(post, { text: 'new' }))).toBe('FORBIDDEN');
  expect(await outcomeOf(leaver.reply(post, 'more'))).toBe('FORBIDDEN');
});

test('blocks and mutes hold inside a space, but a block hides no SPACE post from a moderator', async () => {
  const [space, owner, blocker, muter, author] = await spaceWith(app, {}, 'blocker', 'muter', 'author');
  await Promise.all([blocker.act('block', author), muter.act('mute', author), author.act('block', owner)]);
  const post = await author.postIn(space, `hello @${blocker.handle}`);
  await author.postIn(space, 'public', { audience: 'PUBLIC' });
  await app.drain();
  for (const client of [blocker, muter])
    expect([await feedOf(client, space), await client.wholeFeed()]).toEqual([[], []]);
  expect(await blocker.viewPost(post)).toBeNull();
  expect(await blocker.ask('{ unreadInboxCount }')).toEqual({ unreadInboxCount: 0 });
  expect([await feedOf(owner, space), await owner.wholeFeed()]).toEqual([[post.text], []]);
  expect([await outcomeOf(owner.reply(post, 'x')), await outcomeOf(owner.mark('react', post))]).toEqual([
    'FORBIDDEN',
    'FORBIDDEN',
  ]);
});

test('a SPACE post that is taken out is REMOVED with its thread, and any other stays elsewhere', async () => {
  const [space, owner, moderator, author, reader] = await spaceWith(
    app,
    PAGE,
    'moderator',
    'author',
    'reader',
  );
  const other = await author.makeSpace('Other', PAGE);
  await owner.setMembership(space, moderator, { role: 'MODERATOR' });
  const [inside, rules] = [
    await author.postIn(space, 'inside', { audience: 'SPACE' }),
    await owner.postIn(space, 'rules'),
  ];
  const shared = await author.post('shared', { spaceIds: [space.id, other.id] });
  const [rude, polite] = [await author.reply(inside, 'rude'), await author.reply(inside, 'polite')];
  await app.pauseWorkers();
  const state = async (client, post) =>
    (await client.viewPost(post, 'moderation { state }'))?.moderation?.state;
  expect([await state(moderator, inside), await state(reader, inside)]).toEqual(['CLEAR', undefined]);
  expect([
    await outcomeOf(reader.takeOut(space, inside)),
    await outcomeOf(moderator.takeOut(space, rules)),
  ]).toEqual(['FORBIDDEN', 'FORBIDDEN']);

  expect(await outcomeOf(moderator.takeOut(space, await reader.reply(shared, 'x')))).toBe('BAD_USER_INPUT');
  await author.takeOut(other, rude);
  expect(await state(author, rude)).toBe('CLEAR');
  await moderator.takeOut(space, rude);
  expect(await reader.entries(ofPost(inside, 'thread'))).toEqual(['polite']);
  for (const post of [inside, inside, shared]) await moderator.takeOut(space, post);
  for (const client of [reader, moderator, author]) expect(await feedOf(client, space)).toEqual(['rules']);
  expect([await reader.viewPost(polite), await moderator.viewPost(inside)]).toEqual([null, null]);
  expect([await state(author, inside), await state(app.staff, rude), await state(author, shared)]).toEqual([
    'REMOVED',
    'REMOVED',
    'CLEAR',
  ]);
  expect(await outcomeOf(author.reply(inside, 'x'))).toBe('FORBIDDEN');
  expect(await reader.viewPost(shared, 'spaces { name }')).toEqual({ spaces: [{ name: 'Other' }] });

  await app.startWorkers();
  await app.drain();
  expect(await reader.viewSpace(space, 'postCount')).toEqual({ postCount: 1 });
  expect(await differencesIn(app)).toEqual([]);
});

test("one's own post is in the space's orders, its count and the home feed at once", async () => {
  const [space, owner] = await spaceWith(app, {});
  await owner.postIn(space, 'first', { kind: 'run' });
  await app.pauseWorkers();
  await feedOf(owner, space);
  await owner.postIn(space, 'second');
  for (const order of ['NEWEST', 'TOP'])
    expect(await feedOf(owner, space, `order: ${order}`)).toEqual(['second', 'first']);
  expect(await feedOf(owner, space, 'order: OLDEST')).toEqual(['first', 'second']);
  expect(await feedOf(owner, space, 'kinds: ["run"]')).toEqual(['first']);
  expect(await owner.wholeFeed()).toEqual(['second', 'first']);
  expect(await owner.viewSpace(space, 'postCount')).toEqual({ postCount: 2 });
});

test('TOP goes by reactions, and one scroll keeps its order while they move', async () => {
  const [space, owner, ...fans] = await spaceWith(app, PAGE, 'a', 'b', 'c');
  const posts = {};
  for (const text of ['one', 'none', 'three', 'two', 'new']) posts[text] = await owner.postIn(space, text);
  const like = (text, count) =>
    Promise.all(fans.slice(0, count).map((fan) => fan.mark('react', posts[text])));
  await Promise.all([like('one', 1), like('two', 2), like('three', 3)]);
  await app.drain();
  const page = async (after) =>
    (
      await app.signedOut.viewSpace(
        space,
        `feed(order: TOP, first: ${after ? 9 : 1}, after: ${JSON.stringify(after)}) { edges { node { text } } pageInfo { endCursor } }`,
      )
    ).feed;
  const first = await page(null);
  await like('none', 3);
  await fans[0].deleteAccount();
  await fans[1].mark('unreact', posts.three);
  await app.drain();
  expect([...texts(first), ...texts(await page(first.pageInfo.endCursor))]).toEqual([
    'three',
    'two',
    'one',
    'new',
    'none',
  ]);
  expect(await feedOf(owner, space, 'order: TOP')).toEqual(['none', 'two', 'three', 'new', 'one']);
  await app.platform.redis.del(`${app.config.STORE_PREFIX}:top:${space.id.slice(1)}`);
  expect(await outcomeOf(page(first.pageInfo.endCursor))).toBe('EXPIRED_CURSOR');
});

test('TOP has a post that is voted down after those with no votes, and a new post before it', async () => {
  const [space, owner] = await spaceWith(app, PAGE);
  await owner.postIn(space, 'old');
  for (const kind of ['like', 'down']) await owner.mark('react', await owner.postIn(space, kind), { kind });
  await app.drain();
  expect(await feedOf(owner, space, 'order: TOP')).toEqual(['like', 'old', 'down']);
  await owner.postIn(space, 'new').then(() => app.drain());
  expect(await feedOf(app.signedOut, space, 'order: TOP')).toEqual(['like', 'new', 'old', 'down']);
});

test('a post that expires gives up its score', async () => {
  const [space, owner] = await spaceWith(app, PAGE);
  const story = await owner.postIn(space, 'story', { expiresAt: FAR_OFF });
  const scores = () =>
    app.drain().then(() => app.sql('SELECT score FROM space_scores WHERE space_id = $1', space.id.slice(1)));
  await owner.mark('react', story);
  expect(await scores()).toEqual([{ score: 1 }]);
  await expireNow(app, story);
  expect(await scores()).toEqual([]);
});

test('readers share a ranking, so that they cannot fill Redis', async () => {
  const [space, owner] = await spaceWith(app, PAGE);
  await owner.mark('react', await owner.postIn(space, 'liked'));
  await app.drain();
  for (let read = 0; read < 5; read++) await feedOf(app.signedOut, space, 'order: TOP');
  expect(await app.platform.redis.hlen(`${app.config.STORE_PREFIX}:top:${space.id.slice(1)}`)).toBe(1);
});

test('moderators pin five posts, and one that is gone makes room', async () => {
  const [space, owner, member] = await spaceWith(app, {}, 'member');
  const posts = [];
  for (const text of 'abcdef') posts.push(await member.postIn(space, text));
  expect(await outcomeOf(member.pin(posts[0], space))).toBe('FORBIDDEN');
  expect(await outcomeOf(owner.pin(await owner.post('elsewhere'), space))).toBe('BAD_USER_INPUT');
  for (const post of [...posts.slice(0, 5), posts[0]]) await owner.pin(post, space);
  expect(await outcomeOf(owner.pin(posts[5], space))).toBe('LIMIT_EXCEEDED');
  await owner.takeOut(space, posts[1]);
  expect(await pinsOf(member, space)).toEqual('edca');
  await owner.pin(posts[5], space);
  await owner.pin(posts[0], space, false);
  expect(await pinsOf(member, space)).toEqual('fedc');
});

test("a profile's pins are the owner's own posts, for whoever may see them", async () => {
  const [space, owner, other] = await spaceWith(app, {}, 'other');
  for (const post of [await owner.post('public'), await owner.post('friends', { audience: 'FOLLOWERS' })])
    await owner.pin(post);
  for (const post of [await owner.postIn(space, 'club'), await other.post('theirs')])
    expect(await outcomeOf(owner.pin(post))).toBe('BAD_USER_INPUT');
  expect(await owner.view(owner, 'pinnedPosts { text }')).toEqual({
    pinnedPosts: [{ text: 'friends' }, { text: 'public' }],
  });
  expect(await other.view(owner, 'pinnedPosts { text }')).toEqual({ pinnedPosts: [{ text: 'public' }] });
});

test("an erased account leaves nothing in a space's feed, counts or scores", async () => {
  const [space, owner, leaver] = await spaceWith(app, PAGE, 'leaver');
  await owner.mark('react', await leaver.postIn(space, 'indexed'));
  await app.pauseWorkers();
  await leaver.postIn(space, 'late');
  await leaver.deleteAccount();
  expect(await feedOf(owner, space)).toEqual([]);
  await app.startWorkers();
  await app.drain();
  expect(await owner.viewSpace(space, 'memberCount postCount')).toEqual({ memberCount: 1, postCount: 0 });
  for (const table of ['space_posts', 'space_scores'])
    expect(await app.sql(`SELECT FROM ${table} WHERE space_id = $1`, space.id.slice(1))).toEqual([]);
  expect(await differencesIn(app)).toEqual([]);
});
