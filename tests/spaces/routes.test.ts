// The ways into a home feed besides following an author: a space, and a tag.
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { outcomeOf, PAGE, spaceWith } from '../support/spaces.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { open, STREAMS } from '../support/streams.ts';

const app = useApp();

const EDGE = 'node { text } space { name } tag';
const describeEdge = ({ node, space, tag }) => [node.text, space?.name, tag].filter(Boolean).join(' / ');
const feedOf = async (reader) => (await reader.edges('feed LIST()', EDGE, 3)).map(describeEdge);
const explain = async (reader, post) =>
  (await app.staff.ask(`{ explainFeed(userId: "${reader.id}", postId: "${post.id}") { rule message } }`))
    .explainFeed;

test('a post with three routes is in the feed once, until the last is gone', async () => {
  const [space, author, reader] = await spaceWith(app, PAGE, 'reader');
  await Promise.all([reader.follow(author), reader.followTag('Three')]);
  const post = await author.postIn(space, '#three');
  await app.pauseWorkers();
  const steps = [
    [() => {}, ['#three'], 'own or followed', 'pushed'],
    [() => reader.act('unfollow', author), ['#three / A space'], 'in a joined space', space.id],
    [() => reader.join(space, false), ['#three / three'], 'has a followed tag', 'the tag #three'],
    [() => reader.followTag('#THREE', false), [], 'own or followed', 'none of the spaces'],
    [() => reader.join(space), ['#three / A space'], 'in a joined space', space.id],
    [() => reader.leave(space), [], 'own or followed', 'a tag that this account follows'],
  ];
  for (const [step, feed, rule, words] of steps) {
    await step();
    expect(await feedOf(reader)).toEqual(feed);
    expect(await explain(reader, post)).toEqual({ rule, message: expect.stringContaining(words) });
  }
});

test("explainFeed names a space's rules", async () => {
  const [space, owner, member] = await spaceWith(app, {}, 'member');
  const post = await owner.postIn(space, 'inside');
  expect((await explain(await app.signUp(), post)).rule).toBe('may read its space');
  await owner.takeOut(space, post);
  expect((await explain(member, post)).rule).toBe('not removed');
});

test('a followed tag brings only what is public and not blocked or muted', async () => {
  const [reader, blocked, muted, shy, stranger] = await app.signUpAll(
    'reader',
    'blocked',
    'muted',
    'shy',
    'stranger',
  );
  await Promise.all([
    reader.followTag('birds'),
    reader.act('block', blocked),
    reader.act('mute', muted),
    shy.update({ isPrivate: true }),
  ]);
  for (const author of [blocked, muted, shy]) await author.post('#birds hidden');
  await stranger.post('#birds for followers', { audience: 'FOLLOWERS' });
  const shown = await stranger.post('#Birds');
  await stranger.reply(shown, '#birds reply');
  await app.pauseWorkers();
  expect(await feedOf(reader)).toEqual(['#Birds / birds']);
  await stranger.updatePost(shown, { text: '#bees' });
  expect(await feedOf(reader)).toEqual([]);
});

test('tags are followed under their folded names, up to 100', async () => {
  const reader = await app.signUp();
  await reader.followTag(' #İzmir ');
  expect(await reader.followTag('izmir')).toEqual(['izmir']);
  for (const name of ['', '#', '2030', 'two words', 'x'.repeat(101)])
    await expect(reader.followTag(name)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'name' });
  await app.sql(
    `INSERT INTO followed_tags SELECT $1, '2020-01-01', 't' || n FROM generate_series(1, 99) AS n`,
    reader.rowId,
  );
  expect(await outcomeOf(reader.followTag('more'))).toBe('LIMIT_EXCEEDED');
  expect((await reader.ask('{ followedTags }')).followedTags).toHaveLength(100);
});

test('a feed of many spaces, tags and authors has every post once, newest first, in full pages', async () => {
  const [reader, friend, stranger] = await app.signUpAll('reader', 'friend', 'stranger');
  await reader.follow(friend);
  const spaces = await Promise.all(Array.from({ length: 12 }, (_, at) => stranger.makeSpace(`s${at}`, PAGE)));
  for (const [at, space] of spaces.entries())
    await Promise.all([reader.join(space), reader.followTag(`many${at}`)]);
  const written = [];
  // One space has more than the runs that are kept in memory.
  for (let n = 0; n < 90; n++) {
    const spaceIds = n % 9 === 0 ? [] : [spaces[0].id, spaces[n % 12].id];
    written.unshift((await (n % 5 === 0 ? friend : stranger).post(`${n} #many${n % 4}`, { spaceIds })).text);
  }
  await app.drain();
  for (const first of [2, 7, 100]) expect(await reader.wholeFeed(first)).toEqual(written);
});

test('a repost of what a space has just brought is an echo', async () => {
  const [space, author, reader] = await spaceWith(app, PAGE, 'reader');
  const friend = await app.signUp('friend');
  await reader.follow(friend);
  await friend.mark('repost', await author.postIn(space, 'review'));
  await app.drain();
  expect(await reader.entries('feed LIST()')).toEqual(['review']);
  await reader.leave(space);
  expect(await reader.entries('feed LIST()')).toEqual([`review via ${friend.handle}`]);
});

test('newPostCount and For you take the new routes as followed', async () => {
  const [space, author, reader] = await spaceWith(app, {}, 'reader');
  await reader.followTag('counted');
  const { headCursor } = await reader.feed();
  await Promise.all([author.postIn(space, 'club'), author.post('#counted'), reader.postIn(space, 'own')]);
  await app.drain();
  expect(await reader.ask(`{ newPostCount(since: "${headCursor}") }`)).toEqual({ newPostCount: 2 });
  const followed = async () =>
    (await reader.edges('forYou LIST()', 'reason node { text }', 100)).flatMap(({ reason, node }) =>
      reason === 'FOLLOWED' ? node.text : [],
    );
  expect((await followed()).toSorted()).toEqual(['#counted', 'club']);
  // With no reactions, a later post comes first unless its weight is lower.
  const friend = await app.signUp('friend');
  await reader.follow(friend);
  await friend.post('by a friend');
  const newer = await app.signUp('newer');
  await newer.post('#counted later');
  await app.drain();
  const ranked = (await reader.edges('forYou LIST()', 'node { text }', 100)).map(({ node }) => node.text);
  expect(ranked.indexOf('#counted later')).toBeLessThan(ranked.indexOf('by a friend'));
  await Promise.all([reader.act('unfollow', friend), newer.deleteAccount()]);
  await reader.leave(space);
  expect(await followed()).toEqual(['#counted']);
});

test.each(STREAMS)(
  'a notice comes once by any route, also by one that is newer than the subscription (%s)',
  async (transport) => {
    const [[club, author, reader], tag] = [
      await spaceWith(app, {}, 'reader'),
      `live${transport}`.toLowerCase(),
    ];
    const page = await author.makeSpace('Page', PAGE);
    await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(0);
    const stream = open(transport, reader, `subscription { postAdded { ${EDGE} } }`);
    await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(1);
    const expected = [];
    async function hears(posting, notice) {
      await posting;
      await app.drain();
      if (notice) expected.push(notice);
      await expect
        .poll(() => stream.results.map(({ data }) => describeEdge(data.postAdded)))
        .toEqual(expected);
    }
    await hears(author.postIn(club, 'club'), 'club / A space');
    await hears(author.postIn(page, `early #${tag}`));
    await reader.followTag(tag);
    await hears(author.post(`#${tag}`), `#${tag} / ${tag}`);
    await reader.join(page);
    await hears(author.postIn(page, `both #${tag}`), `both #${tag} / Page`);
    await Promise.all([reader.follow(author), reader.leave(club)]);
    await hears(author.postIn(club, 'after leaving'));
    await hears(author.postIn(page, `all #${tag}`), `all #${tag}`);
    await hears(reader.post('last'), 'last');
  },
);

test.runIf(CAN_COUNT_STATEMENTS)('spaces and tags add no statement to a page that is in memory', async () => {
  const [space, author, reader] = await spaceWith(app, {}, 'reader');
  const [friend, stranger] = await app.signUpAll('friend', 'stranger');
  await reader.follow(friend);
  for (let n = 0; n < 4; n++) await friend.post('before');
  const read = () => reader.ask('{ feed(first: 3) { edges { node { text myReactions replyCount } } } }');
  const statementsOfPage = async () => {
    await app.drain();
    await read();
    return (await statementsOf(read)).filter(
      ({ name }) => name?.startsWith('own-reads') || name?.startsWith('list-'),
    );
  };
  const { length } = await statementsOfPage();

  await reader.followTag('counted');
  await Promise.all([author.postIn(space, 'in the club'), stranger.post('#counted')]);
  expect(await statementsOfPage()).toHaveLength(length);
});
