import { expect, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { startApp, useApp } from '../support/app.ts';

const app = useApp({
  MEDIA_BASE_URL: 'https://media.example/files',
  MEDIA_ORIGINS: 'https://GIFs.example:443/',
});
const FOREIGN = 'https://tracker.example/a.png';

/** The outcome of each write that takes a media id. */
async function outcomesOf(id) {
  const me = await app.signUp();
  const post = await me.post('plain');
  const writes = [
    me.post('a', { mediaIds: ['fine', id] }),
    me.updatePost(post, { mediaIds: [id] }),
    me.update({ avatarId: id }),
    app.signUp('new', { avatarId: id }),
  ];
  return Promise.all(
    writes.map((write) =>
      write.then(
        () => 'stored',
        ({ message }) => message,
      ),
    ),
  );
}

test.each(['a.png', 'https://media.example/other/a.png', 'HTTPS://gifs.example/a.gif'])(
  'a user may give %s',
  async (id) => {
    expect(await outcomesOf(id)).toEqual(Array(4).fill('stored'));
  },
);

test.each([
  FOREIGN,
  'http://gifs.example/a.gif',
  'https://gifs.example:8443/a.gif',
  'https://gifs.example.tracker.example/a.gif',
  'https://gifs.example@tracker.example/a.gif',
  String.raw`https://gifs.example\@tracker.example/a.gif`,
])('a user may not give %s', async (id) => {
  expect(await outcomesOf(id)).toEqual(Array(4).fill(expect.stringContaining('MEDIA_ORIGINS')));
});

test('the backend may give any URL, and the user may then keep it through an edit', async () => {
  const me = await app.signUp();
  const post = await app.backendFor(me).post('a', { mediaIds: [FOREIGN] });
  await app.backendFor(me).update({ avatarId: FOREIGN });
  expect(await me.updatePost(post, { text: 'b', mediaIds: [FOREIGN] }, 'media { url }')).toEqual({
    media: [{ url: FOREIGN }],
  });
  expect(await me.update({ bio: 'b', avatarId: FOREIGN })).toMatchObject({ avatar: { mediaId: FOREIGN } });
});

test('by default a user may give no URL, and with * any', async () => {
  const posting = async (settings) =>
    (await (await startApp(settings, { workers: false })).signUp()).post('a', { mediaIds: [FOREIGN] });
  await expect(posting({})).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'mediaIds' });
  expect(await posting({ MEDIA_ORIGINS: '*' })).toMatchObject({ text: 'a' });
});

test('an origin with a path is refused, since the path would not be checked', () => {
  expect(() => readConfig({ MEDIA_ORIGINS: 'https://files.example/our-bucket' })).toThrow('no path');
});
