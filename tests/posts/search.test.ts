import { parsePostId, postCursor } from '@fanline/posts';
import { beforeAll, describe, expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { allPages } from '../support/client.ts';
import { PAGE, spaceWith } from '../support/spaces.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { expireNow, FAR_OFF } from '../support/times.ts';
import { jsonLines, load } from '../transfer/files.ts';

const app = useApp({ MAX_POST_LENGTH: '100000' });
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const SEARCH = `query ($text: String!, $authorId: ID, $spaceId: ID, $kinds: [String!], $first: Int, $after: String) {
  searchPosts(text: $text, authorId: $authorId, spaceId: $spaceId, kinds: $kinds, first: $first, after: $after) {
    edges { node { text } } pageInfo { hasNextPage endCursor } } }`;

const pageOf = async (client, variables) => (await client.ask(SEARCH, variables)).searchPosts;

/** The texts on all pages, as the index is now. */
async function foundNow(client, text, { first = 7, ...more } = {}) {
  const { edges } = await allPages((page) => pageOf(client, { text, ...more, ...page }), first);
  return edges.map(({ node }) => node.text);
}

const found = (...search) => app.drain().then(() => foundNow(...search));
const rowsOf = ({ rowId }) => app.sql('SELECT FROM post_terms WHERE author_id = $1', rowId);

describe('matching', () => {
  const TEXTS = {
    cats: 'The black CAT sat on a mat',
    order: 'a cat, black as night',
    inside: 'concatenate',
    tag: '#Caturday in İzmir',
    japanese: '東京都でラーメンを食べた',
    kyoto: '京都の東',
    korean: '고양이는 귀엽다',
    thai: 'ฉันรักแมวมาก',
    hindi: 'बिल्ली काली है',
    link: 'see https://cakes.example/news/42',
    split: 'big spi\u200Bder\u200Bweb',
    signs: 'what?! 😀 :)',
  };
  let author;
  beforeAll(async () => {
    author = await app.signUp();
    for (const text of Object.values(TEXTS)) await author.post(text);
    await author.post('look', { attachments: [{ mediaId: 'a.webp', alt: 'a heron' }] });
    await author.post('which', { poll: { options: ['egret', 'stork'] } });
  });

  test.each([
    ['cat', ['order', 'cats']],
    ['BLACK  ｃａｔ', ['order', 'cats']],
    ['"black cat"', ['cats']],
    ['“black cat” sat', ['cats']],
    ['"black cat', ['cats']],
    ['cat -mat', ['order']],
    ['cat -"black as"', ['cats']],
    ['cat -ma', ['order', 'cats']],
    ['cat dog', []],
    ['izmir #caturday', ['tag']],
    ['#izmir', []],
    ['京都', ['kyoto', 'japanese']],
    ['東京 ﾗｰﾒﾝ', ['japanese']],
    ['東 -東京', ['kyoto']],
    ['고양이', ['korean']],
    ['고양', ['korean']],
    ['양이', []],
    ['แมว', ['thai']],
    ['बिल्ली', ['hindi']],
    ['news', []],
    ['cakes.example', ['link']],
    ['cakes.example/news', ['link']],
    ['spider', ['split']],
    ['😀', ['signs']],
    ['?! :)', ['signs']],
    ['% _ \\ .*', []],
  ])('%s finds %j', async (text, names) => {
    expect(await found(app.signedOut, text, { authorId: author.id })).toEqual(
      names.map((name) => TEXTS[name]),
    );
  });

  test('alt texts and the options of a poll are words of the post', async () => {
    expect([await found(author, 'heron'), await found(author, 'stork')]).toEqual([['look'], ['which']]);
  });

  test.each([
    ['nothing', ' "" \u200B'],
    ['only minus words', '-cat -"a mat"'],
    ['257 characters', 'a'.repeat(257)],
    ['21 words', times(21, String).join(' ')],
    ['a word that is too long once spelt out', 'ﷺ'.repeat(40)],
    ['a null character', 'a\0'],
  ])('a text of %s is refused', (_title, text) =>
    expect(pageOf(author, { text })).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'text' }),
  );
});

describe('who finds what', () => {
  test("a caller finds what is for everyone, their own, and their spaces' posts, and nothing else that they may see", async () => {
    const [club, writer, member] = await spaceWith(app, {}, 'member');
    const [page, recluse] = [await writer.makeSpace('Page', PAGE), await app.signUp()];
    await Promise.all([member.follow(writer), member.follow(recluse)]);
    await recluse.update({ isPrivate: true });
    const root = await writer.post('scope public');
    await writer.post('scope followers', { audience: 'FOLLOWERS' });
    await writer.postIn(club, 'scope club');
    await writer.postIn(club, 'scope followers in club', { audience: 'FOLLOWERS' });
    await writer.postIn(club, 'scope diary in club', { audience: 'ONLY_ME' });
    await writer.postIn(page, 'scope page', { audience: 'SPACE' });
    await recluse.post('scope private');
    await member.reply(root, 'scope reply');
    await member.mark('repost', root);

    const names = async (client) => (await found(client, 'scope')).map((text) => text.slice(6));
    expect(await names(member)).toEqual(['reply', 'followers in club', 'club', 'public']);
    expect(await names(writer)).toEqual([
      'page',
      'diary in club',
      'followers in club',
      'club',
      'followers',
      'public',
    ]);
    expect(await names(recluse)).toEqual(['private', 'public']);
    for (const client of [app.signedOut, app.staff]) expect(await names(client)).toEqual(['public']);
    await member.join(page, false);
    await member.leave(club);
    expect(await names(member)).toEqual(['reply', 'page', 'public']);
  });

  test("an outsider finds no closed space's post, and no page or error tells that one matches", async () => {
    const [club, owner] = await spaceWith(app, {});
    const outsider = await app.signUp();
    await outsider.follow(owner);
    await owner.postIn(club, 'picnic for all', { audience: 'PUBLIC' });
    await app.drain();
    const rows = times(300, (at) => ({
      author: owner.subject,
      text: 'plot',
      spaces: [club.id],
      audience: 'space',
      created_at: 1e12 + at,
    }));
    await importRows(app.config, { posts: rows });
    expect(await found(owner, 'plot', { first: 100 })).toHaveLength(300);

    for (const more of [{}, { spaceId: club.id }, { authorId: owner.id }]) {
      const asking = (text) => outsider.send(SEARCH, { text, first: 0, ...more });
      expect(await asking('plot')).toEqual(await asking('unused'));
    }
    // The last of these have the least budget, which 300 hidden posts would use up.
    const aliases = (text) =>
      `{ ${times(9, (at) => `a${at}: searchPosts(text: "${text}", first: 0) { pageInfo { hasNextPage endCursor } }`).join(' ')} }`;
    expect(await outsider.ask(aliases('plot'))).toEqual(await outsider.ask(aliases('unused')));
    expect(await found(outsider, 'picnic')).toEqual(['picnic for all']);
    for (const spaceId of [club.id, 's1', 'no id'])
      expect(await found(outsider, 'picnic', { spaceId })).toEqual([]);
    expect(await found(owner, 'picnic', { spaceId: club.id })).toEqual(['picnic for all']);
  });

  test.each([
    ['usual', () => startApp()],
    ['long', () => app],
  ])(
    'a hidden post in scope changes no answer, even at the end of the budget, with %s texts',
    async (_title, start) => {
      const own = await start();
      const [page, friend, spy] = await spaceWith(own, PAGE, 'spy');
      const blocker = await own.signUp();
      await blocker.act('block', spy);
      await Promise.all([
        friend.postIn(page, 'engaged', { audience: 'CLOSE_FRIENDS' }),
        blocker.post('fired'),
      ]);
      await friend.post('visible pad');
      await own.drain();
      const text = 'engaged fired visible unsaid pad';
      await importRows(own.config, {
        posts: times(200, (at) => ({ author: spy.subject, text, created_at: 1e12 + at })),
      });
      // The seventh search may pass over 200 posts after its first.
      const search = (word) =>
        `searchPosts(text: "${word} -pad", first: 0) { pageInfo { hasNextPage endCursor } }`;
      const answer = async (word) =>
        (
          await spy.ask(
            `{ ${times(6, (at) => `a${at}: ${search('unused')}`).join(' ')} last: ${search(word)} }`,
          )
        ).last.pageInfo;
      for (const word of ['engaged', 'fired', 'unsaid'])
        expect(await answer(word), word).toEqual({ hasNextPage: false, endCursor: null });
      expect(await answer('visible')).toMatchObject({ hasNextPage: true });
    },
  );

  test('an author, a space and kinds each narrow a search', async () => {
    const [page, one, other] = await spaceWith(app, PAGE, 'other');
    await one.postIn(page, 'narrow 1', { kind: 'photo' });
    await one.post('narrow 2', { kind: 'video' });
    await other.postIn(page, 'narrow 3');
    const numbers = async (more) =>
      (await found(app.signedOut, 'narrow', more)).map((text) => text.at(-1)).join('');
    expect(await numbers({ authorId: one.id })).toBe('21');
    expect(await numbers({ spaceId: page.id })).toBe('31');
    expect(await numbers({ kinds: ['video', 'post'] })).toBe('32');
    expect(await numbers({ authorId: one.id, spaceId: page.id, kinds: ['photo'] })).toBe('1');
    expect([await numbers({ kinds: [] }), await numbers({ authorId: 'nobody' })]).toEqual(['', '']);
  });

  test('muted accounts, their quotes and muted words are left out', async () => {
    const [reader, muted, other] = await app.signUpAll('reader', 'muted', 'other');
    await other.post('hush quote', { quoteId: (await muted.post('hush muted')).id });
    await other.post('hush spoiler');
    await other.post('hush plain');
    await Promise.all([reader.act('mute', muted), reader.muteWord('spoiler')]);
    expect(await found(reader, 'hush')).toEqual(['hush plain']);
  });

  test("a page is full past a suspended account's flood of matches, which is more than its budget", async () => {
    const post = (author, at) => ({ author, text: `flood ${author}`, created_at: 1e12 + at });
    await importRows(app.config, {
      users: [{ subject: 'flooder', suspended: true }],
      posts: [post('quiet', 0), ...times(700, (at) => post('flooder', 1 + at))],
    });
    const searches = times(
      9,
      (at) => `a${at}: searchPosts(text: "flood", first: 1) { edges { node { text } } }`,
    );
    expect((await app.signedOut.ask(`{ ${searches.join(' ')} }`)).a8.edges).toEqual([
      { node: { text: 'flood quiet' } },
    ]);
  });
});

describe('the index', () => {
  test.each([
    [
      'an edit',
      ({ author, post }, isBack) => author.updatePost(post, { text: isBack ? post.text : 'other' }),
    ],
    [
      'an audience',
      ({ author, post }, isBack) => author.updatePost(post, { audience: isBack ? 'PUBLIC' : 'FOLLOWERS' }),
    ],
    ['privacy', ({ author }, isBack) => author.update({ isPrivate: !isBack })],
    ['a removal', ({ post }, isBack) => app.staff.decide(post, isBack ? 'RESTORE' : 'REMOVE')],
    ['a limit of the post', ({ post }, isBack) => app.staff.decide(post, isBack ? 'RESTORE' : 'LIMIT')],
    ['a limit of the author', ({ author }, isBack) => app.staff.decide(author, isBack ? 'RESTORE' : 'LIMIT')],
  ])('follows %s there and back', async (_title, change) => {
    const author = await app.signUp();
    const scene = { author, post: await author.post(author.handle) };
    for (const isBack of [false, true]) {
      await app.drain();
      await change(scene, isBack);
      expect(await found(app.signedOut, author.handle)).toEqual(isBack ? [author.handle] : []);
      expect(await differencesIn(app)).toEqual([]);
    }
  });

  test('follows expiry, taking out, deletion and erasure', async () => {
    const [club, owner, author] = await spaceWith(app, {}, 'author');
    const story = await author.post('gone story', { expiresAt: FAR_OFF });
    const placed = await author.postIn(club, 'gone placed', { audience: 'PUBLIC' });
    const deleted = await author.post('gone deleted');
    await app.drain();
    await Promise.all([expireNow(app, story), owner.takeOut(club, placed), author.deletePost(deleted)]);
    expect(await found(owner, 'gone')).toEqual(['gone placed']);
    expect(await found(owner, 'gone', { spaceId: club.id })).toEqual([]);
    expect(await found(author, 'gone')).toEqual(['gone placed', 'gone story']);
    expect([await differencesIn(app), (await rowsOf(author)).length]).toEqual([[], 2]);
    await author.deleteAccount();
    await app.drain();
    expect(await rowsOf(author)).toEqual([]);
  });

  test('keeps a removed post for its author alone', async () => {
    const author = await app.signUp();
    await app.staff.decide(await author.post('struck'), 'REMOVE');
    expect([await found(author, 'struck'), await found(app.staff, 'struck')]).toEqual([['struck'], []]);
  });

  test('that lags gives no post that has stopped matching', async () => {
    const author = await app.signUp();
    const post = await author.post('lagging');
    await app.pauseWorkers();
    await author.updatePost(post, { text: 'caught up' });
    expect(await foundNow(author, 'lagging')).toEqual([]);
    expect(await differencesIn(app)).toEqual([]);
  });

  test('has an import at once, and follows --sync', async () => {
    const row = (id, text, more) => ({ id, text, author: 'mover', created_at: '2020-01-01', ...more });
    const rows = [
      row('a', 'moved first'),
      row('b', 'moved second'),
      row('c', 'moved aside', { audience: 'followers' }),
    ];
    const fresh = await startApp({}, { workers: false });
    await load(fresh, 'posts', jsonLines(rows));
    expect(await foundNow(fresh.signedOut, 'moved')).toEqual(['moved second', 'moved first']);
    const later = [row('a', 'moved again'), row('c', 'moved aside', { audience: 'public' })];
    expect(await load(fresh, 'posts', jsonLines(later), { sync: true, force: true })).not.toHaveProperty(
      'error',
    );
    await fresh.startWorkers().then(() => fresh.drain());
    expect(await foundNow(fresh.signedOut, 'moved')).toEqual(['moved aside', 'moved again']);
    expect(await differencesIn(fresh)).toEqual([]);
  });

  test('is checked and mended by the audit', async () => {
    const author = await app.signUp();
    const [missing, stale] = [await author.post('audited 1'), await author.post('audited 2')];
    await app.drain();
    const [{ rowId }, idOf] = [author, (post) => parsePostId(post.id).id];
    await app.sql(
      'UPDATE post_terms SET post_id = 1 WHERE author_id = $1 AND post_id = $2',
      rowId,
      idOf(missing),
    );
    await app.sql(
      `UPDATE post_terms SET terms = '{1}' WHERE author_id = $1 AND post_id = $2`,
      rowId,
      idOf(stale),
    );
    expect(await found(author, 'audited')).toEqual([]);
    expect((await differencesIn(app, { repair: true })).map(({ kind }) => kind)).toEqual(
      times(3, () => 'post-search'),
    );
    expect(await differencesIn(app)).toEqual([]);
    expect(await found(author, 'audited')).toEqual(['audited 2', 'audited 1']);
  });
});

describe('going back in time', () => {
  // Some posts at every scale of age, and more in one millisecond than a window may hold.
  const BURST_MS = Date.now() - 1e9;
  const moments = [...times(60, (at) => Math.round(Date.now() - 1.59 ** at)), ...times(2100, () => BURST_MS)];
  const texts = moments
    .toSorted((a, b) => a - b)
    .map((ms, at) => [ms, `ages ${at} ${ms === BURST_MS ? 'burst' : 'lone'}`]);
  const newestFirst = texts.map(([, text]) => text).toReversed();
  beforeAll(() =>
    importRows(app.config, {
      posts: texts.map(([ms, text]) => ({ author: 'elder', text, created_at: new Date(ms).toISOString() })),
    }),
  );

  test('pages hold every match once and in order, however the matches are spread', async () => {
    expect(await found(app.signedOut, 'ages', { first: 100 })).toEqual(newestFirst);
    expect(await found(app.signedOut, 'ages lone')).toEqual(
      newestFirst.filter((text) => text.endsWith('lone')),
    );
  });

  test('any cursor of a post is a place to start from', async () => {
    const from = async (id) =>
      (await pageOf(app.signedOut, { text: 'ages', first: 1, after: postCursor({ id, authorId: 0n }) }))
        .edges;
    expect([await from(0n), await from(2n ** 63n - 1n)]).toEqual([[], [{ node: { text: newestFirst[0] } }]]);
  });

  test.runIf(CAN_COUNT_STATEMENTS)('a word that no post has takes a few windows', async () => {
    const sent = await statementsOf(() => pageOf(app.signedOut, { text: 'unused' }));
    expect(sent.filter(({ name }) => name === 'search-window').length).toBeLessThanOrEqual(5);
  });
});

test('the longest post is found by its last word, in any script', async () => {
  const author = await app.signUp();
  const han = times(49_000, (at) => String.fromCodePoint(0x4e00 + ((at * at) % 19_997))).join('');
  const text = `${times(8000, (at) => `w${at}`).join(' ')} ${han} 鰯雲 finale`;
  await author.post(text);
  expect(await found(author, 'w0 w7999 鰯雲 finale')).toEqual([text]);
});
