import { describe, expect, test } from 'vitest';
import { startApp, useApp } from '../support/app.ts';
import { allPages, handles, USER_PAGE } from '../support/client.ts';
import { load } from '../transfer/files.ts';

const app = useApp({ HANDLES: 'wide', MEDIA_BASE_URL: 'https://media.example/', MEDIA_ORIGINS: '*' });
const bad = (field) => ({ code: 'BAD_USER_INPUT', field });
const handleOf = async (handle) =>
  (await app.signedOut.ask('query ($handle: String) { user(handle: $handle) { handle } }', { handle })).user
    ?.handle;

describe('wide handles', () => {
  test.each([
    ['jean-luc.picard', 'Jean-Luc.Picard'],
    ['Straße', 'STRASSE'],
    ['José', 'jose\u0301'],
    ['Οδυσσεύς', 'ΟΔΥΣΣΕΎΣ'],
    ['ｗｒｅｎ', 'wren'],
    ['ﾔﾏﾀﾞ', 'ヤマダ'],
    [`${'𐐀'.repeat(63)}हि`.slice(2), `${'𐐨'.repeat(62)}हि`],
  ])('%s is kept as written, and %s is the same handle', async (handle, twin) => {
    const [owner, rival] = await app.signUpAll('owner', 'rival');
    await owner.update({ handle });
    await expect(rival.update({ handle: twin })).rejects.toMatchObject({ code: 'CONFLICT', field: 'handle' });
    expect((await load(app, 'users', `subject,handle\nother,${twin}`)).printed).toEqual([
      expect.stringContaining('is taken'),
    ]);
    expect(await handleOf(`@${twin}`)).toBe(handle);
    await owner.deleteAccount();
    await rival.update({ handle: twin });
  });

  test('accents and the dotless i tell handles apart, and a prefix finds them page by page', async () => {
    const wanted = ['zs.k', 'zsik', 'zsík', 'zsık', 'zs𐐨'];
    await load(
      app,
      'users',
      ['subject,handle', ...wanted.map((handle, index) => `zs${index}0,${handle}`)].join('\n'),
    );
    const query = `query ($first: Int, $after: String) { searchUsers(prefix: "ZS", first: $first, after: $after) { ${USER_PAGE} } }`;
    expect(
      handles(await allPages(async (page) => (await app.signedOut.ask(query, page)).searchUsers, 1)),
    ).toEqual(wanted);
  });

  test('an import that renames an account frees its old handle', async () => {
    for (const handle of ['Größe', 'Maße']) await load(app, 'users', `subject,handle\nrenamed,${handle}`);
    expect([await handleOf('grösse'), await handleOf('masse')]).toEqual([undefined, 'Maße']);
  });

  test.each(['', 'a b', 'a@b', 'a/b', '..', '\u0301a', 'a\u3164', 'a\u200D', '🦉', 'a'.repeat(65)])(
    '%j is refused',
    async (handle) => {
      await expect((await app.signUp()).update({ handle })).rejects.toMatchObject(bad('handle'));
    },
  );

  test('by default they are refused, with the name of the setting', async () => {
    const narrow = await startApp({}, { workers: false });
    await expect((await narrow.signUp()).update({ handle: 'a.b' })).rejects.toThrow('HANDLES=wide');
    expect((await load(narrow, 'users', 'subject,handle\n1,a.b')).printed).toEqual([
      expect.stringContaining('HANDLES=wide'),
    ]);
  });
});

describe('text', () => {
  test.each([
    ' ',
    '\u200B',
    '\u3164',
    '\u2800',
    '\uFEFF\u2060\u00AD',
    '\u115F\uFFA0',
    '\u{E0041}\uFE0F\t',
    '\u0007',
  ])('%j is blank as a name or a post, but not beside media', async (text) => {
    const me = await app.signUp();
    await expect(me.update({ displayName: text })).rejects.toMatchObject(bad('displayName'));
    await expect(me.post(text)).rejects.toMatchObject(bad('text'));
    expect(await me.post(text, { mediaIds: ['a'] })).toMatchObject({ text });
  });

  test.each(['a\nb', 'a\rb', 'a\u2028b', 'a\u0085b', 'a\u202Eb', 'a\u2067b'])(
    '%j is no display name',
    async (displayName) => {
      await expect(app.signUp('me', { displayName })).rejects.toMatchObject(bad('displayName'));
    },
  );

  test.each(['👩‍👩‍👧', '❤️', 'می\u200Cخواهم', 'שרה\u200F', '⠁'])(
    '%s stays as a name and as a post',
    async (text) => {
      const me = await app.signUp();
      expect([(await me.update({ displayName: text })).displayName, (await me.post(text)).text]).toEqual([
        text,
        text,
      ]);
    },
  );

  test('CRLF is one character towards a limit, and is stored as sent', async () => {
    const me = await app.signUp();
    const text = 'a\r\n'.repeat(1024);
    expect((await me.post(text)).text).toBe(text);
    await expect(me.post(`${text}a`)).rejects.toMatchObject(bad('text'));
  });
});

test.each([
  ['https://cdn.example/a%20b.png?w=1&h=2', 'https://cdn.example/a%20b.png?w=1&h=2'],
  ['http://cdn.example/"><a b', 'http://cdn.example/%22%3E%3Ca%20b'],
  ['javascript:alert(1)', 'https://media.example/javascript%3Aalert(1)'],
  ['//cdn.example/a', 'https://media.example///cdn.example/a'],
])('the media id %s has the url %s', async (id, url) => {
  const me = await app.signUp('me', { avatarId: id });
  await me.post('', { mediaIds: [id] });
  expect(await me.ask('{ me { avatar { url } } feed { edges { node { media { url } } } } }')).toEqual({
    me: { avatar: { url } },
    feed: { edges: [{ node: { media: [{ url }] } }] },
  });
});
