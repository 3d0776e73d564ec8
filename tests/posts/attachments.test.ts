import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';

const app = useApp({ MEDIA_BASE_URL: 'https://media.example' });

const FIELDS = 'media { mediaId } attachments { mediaId url type width height alt }';
const CAT = { mediaId: 'cat.webp', type: 'image/webp', width: 640, height: 480, alt: 'A "cat" on a mat' };
const BARE = { type: null, width: null, height: null, alt: null };
const shown = (...given) => ({
  media: given.map(({ mediaId }) => ({ mediaId })),
  attachments: given.map((each) => ({ ...BARE, url: `https://media.example/${each.mediaId}`, ...each })),
});

test('`media` and `attachments` list the same ids, whichever field gave them', async () => {
  const author = await app.signUp('author');
  const post = await author.post('', { attachments: [CAT, { mediaId: 'b', alt: null }] });
  expect(await author.viewPost(post, FIELDS)).toEqual(shown(CAT, { mediaId: 'b' }));
  const update = (changes) => author.updatePost(post, changes, FIELDS);
  expect(await update({ text: 'Look' })).toEqual(shown(CAT, { mediaId: 'b' }));
  expect(await update({ mediaIds: ['c', CAT.mediaId] })).toEqual(shown({ mediaId: 'c' }, CAT));
  expect(await update({ mediaIds: ['c'] })).toEqual(shown({ mediaId: 'c' }));
  expect(await update({ mediaIds: [CAT.mediaId] })).toEqual(shown({ mediaId: CAT.mediaId }));
  expect(await update({ attachments: [CAT] })).toEqual(shown(CAT));
  await update({ attachments: [CAT, { mediaId: 'b' }] });
  expect((await update({ mediaIds: ['cat.webp,b'] })).media).toEqual([{ mediaId: 'cat.webp,b' }]);
  expect(await update({ attachments: [] })).toEqual(shown());
});

test('a change of the details is an edit, and the retry of the first attempt still succeeds', async () => {
  const author = await app.signUp('author');
  const send = (attachment) => author.post('', { clientId: 'once', attachments: [attachment] });
  const post = await send(CAT);
  expect(await author.updatePost(post, { attachments: [CAT] }, 'editedAt')).toEqual({ editedAt: null });
  const changed = { ...CAT, alt: 'A dog' };
  expect((await author.updatePost(post, { attachments: [changed] }, 'editedAt')).editedAt).not.toBeNull();
  expect((await send(CAT)).id).toBe(post.id);
  await expect(send(changed)).rejects.toMatchObject({ code: 'CONFLICT' });
});

test('bad attachments are refused with their cause', async () => {
  const author = await app.signUp('author');
  const post = await author.post('post');
  const refusals = [
    [{ attachments: [CAT], mediaIds: ['a'] }, 'attachments stands in for mediaIds'],
    [{ attachments: Array(11).fill(CAT) }, 'attachments may hold at most 10'],
    [{ attachments: [{ mediaId: 'https://tracker.example/pixel' }] }, 'attachments may be a URL only if'],
    [{ attachments: [{ mediaId: '../up' }] }, 'attachments must not hold . or ..'],
    [{ attachments: [{ ...CAT, type: 'image/png\r\nX: 1' }] }, 'attachments.type must be a media type'],
    [{ attachments: [{ ...CAT, width: 0 }] }, 'attachments.width must be a whole number above 0'],
    [{ attachments: [{ ...CAT, alt: 'a'.repeat(1501) }] }, 'attachments.alt is longer than 1500'],
  ];
  for (const [input, message] of refusals)
    for (const write of [() => author.post('a', input), () => author.updatePost(post, input)])
      await expect(write()).rejects.toMatchObject({
        code: 'BAD_USER_INPUT',
        message: expect.stringContaining(message),
      });
  await expect(author.updatePost(post, { attachments: null })).rejects.toThrow('attachments cannot be null');
});

test("muted words apply to alt texts and a poll's options, each by itself", async () => {
  const [reader, author] = await readerFollowing(app, 'author');
  for (const word of ['cat', 'green tea']) await reader.muteWord(word);
  await author.post('picture', { attachments: [CAT] });
  await author.post('poll', { poll: { options: ['Green tea', 'Milk'] } });
  await author.post('apart', { poll: { options: ['Green', 'Tea'] }, attachments: [{ mediaId: 'cat' }] });
  await app.drain();
  expect(await reader.wholeFeed()).toEqual(['apart']);
});
