import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ID_TIME_SHIFT } from '@fanline/platform';
import { postCursor, TOP } from '@fanline/posts';
import { expect, test } from 'vitest';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { useApp } from '../support/app.ts';
import { ofUser, texts } from '../support/client.ts';
import { faultsIn, folderWith, load } from '../transfer/files.ts';

const app = useApp();

const MARK = 'mutation ($upTo: String!) { markFeedRead(upTo: $upTo) { feedMarker } }';
const mark = async (client, upTo) => (await client.ask(MARK, { upTo })).markFeedRead.feedMarker;
const markerOf = async (client) => (await client.ask('{ feedMarker }')).feedMarker;

/** A reader with a feed of "post N" down to "post 1". */
async function readerOf(count) {
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  await author.postMany('post', count);
  await app.drain();
  return { reader, author, edges: (await reader.feed()).edges };
}

test('the marker stays at the newer of two places, even if that post is deleted', async () => {
  const { reader: phone, author, edges } = await readerOf(4);
  const [, newer, , older] = edges;
  const laptop = await app.signIn(phone.subject);
  expect(await markerOf(laptop)).toBeNull();
  expect([await mark(phone, newer.cursor), await mark(laptop, older.cursor)]).toEqual([
    newer.cursor,
    newer.cursor,
  ]);
  await author.deletePost(newer.node);
  await app.drain();

  const marker = await mark(laptop, older.cursor);
  expect([marker, await markerOf(phone), await markerOf(author)]).toEqual([newer.cursor, newer.cursor, null]);
  expect(await laptop.ask(`{ newPostCount(since: "${marker}") }`)).toEqual({ newPostCount: 1 });
  expect(texts(await laptop.feed({ after: marker }))).toEqual(['post 2', 'post 1']);
});

test('of many marks at once, the newest stays', async () => {
  const { reader, edges } = await readerOf(10);
  await Promise.all(edges.map(({ cursor }) => mark(reader, cursor)));
  expect(await markerOf(reader)).toBe(edges[0].cursor);
});

test("an empty feed's head can be marked, and every post is then new", async () => {
  const { reader, author } = await readerOf(0);
  const marker = await mark(reader, (await reader.feed()).headCursor);
  await author.post('first');
  await app.drain();
  expect(await reader.ask(`{ newPostCount(since: "${marker}") }`)).toEqual({ newPostCount: 1 });
});

test('a cursor of another sort of list, or of the future, is refused', async () => {
  const { reader, edges } = await readerOf(1);
  await reader.mark('bookmark', edges[0].node);
  const cursors = [
    '',
    postCursor(TOP),
    postCursor({ id: BigInt(Date.now() + 600_000) << ID_TIME_SHIFT, authorId: 1n }),
  ];
  for (const list of ['forYou LIST()', 'bookmarkedPosts LIST()', ofUser(reader, 'following')])
    cursors.push((await reader.edges(list, 'cursor'))[0].cursor);
  for (const cursor of cursors)
    await expect(mark(reader, cursor), cursor).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  expect(await markerOf(reader)).toBeNull();
  await expect(mark(app.signedOut, edges[0].cursor)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
});

test('an export has the marker, and only a sync moves one back or ends it', async () => {
  const { reader, edges } = await readerOf(3);
  const [newest, middle] = edges;
  await mark(reader, middle.cursor);
  const folder = await folderWith();
  await exportAll(app.config, folder, reader.subject);
  const row = JSON.parse(await readFile(join(folder, 'feed_markers.jsonl'), 'utf8'));
  expect(row).toMatchObject({ read_up_to: middle.node.id });

  const fileOf = (...ids) => ['user,read_up_to', ...ids.map((id) => `${reader.subject},${id}`)].join('\n');
  const after = (file, flags) => load(app, 'feed_markers', file, flags).then(() => markerOf(reader));
  const SYNC = { sync: true, force: true };
  expect(await after(fileOf(middle.node.id, newest.node.id))).toBe(newest.cursor);
  expect(await after(fileOf(middle.node.id))).toBe(newest.cursor);
  expect(await after(fileOf(middle.node.id), SYNC)).toBe(middle.cursor);
  expect(await after(fileOf(), SYNC)).toBeNull();
  expect(await faultsIn(app, 'feed_markers', fileOf('7', `p${TOP.id}_1`))).toHaveLength(2);
});
