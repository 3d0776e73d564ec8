// A fill is taken apart here, so that each race happens in the one order that is dangerous.
import { parsePostId, TOP } from '@fanline/posts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readStamp } from '../../subgraphs/feed/src/timelines/stamp.ts';
import { readFill } from '../../subgraphs/feed/src/timelines/fill.ts';
import * as timeline from '../../subgraphs/feed/src/timelines/timeline.ts';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { texts } from '../support/client.ts';
import { cases } from '../support/long.ts';

const app = useApp({ TIMELINE_CAP: '10' });

async function startFill() {
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  const old = await author.postMany('old', 6);
  await app.drain();
  const claim = async () =>
    timeline.claimTimeline(app.platform, reader.rowId, await readStamp(app.platform, reader.rowId));
  const token = await claim();
  const filled = await readFill(app.platform, reader.rowId);
  return {
    reader,
    author,
    old,
    claim,
    finish: () => timeline.finishTimeline(app.platform, reader.rowId, token, filled),
  };
}

async function expectFromTimeline(reader, expected) {
  const served = await app.growth(TIMELINE_READS, async () =>
    expect(texts(await reader.feed({ first: expected.length }))).toEqual(expected),
  );
  expect(served).toBe(1);
}

test('a post pushed between the read of a fill and its end is kept', async () => {
  const { reader, old, finish } = await startFill();
  const fresh = await app.signUp('fresh');
  await app.sql(
    'INSERT INTO relationships (user_id, other_id, since, version, state) VALUES ($1, $2, now(), 1, 2)',
    reader.rowId,
    fresh.rowId,
  );
  await app.sql(
    'INSERT INTO followers (user_id, follower_id, since, version, state) VALUES ($1, $2, now(), 1, 2)',
    fresh.rowId,
    reader.rowId,
  );
  await fresh.post('meanwhile');
  await app.drain();
  expect(await finish()).toBe(true);
  await expectFromTimeline(reader, ['meanwhile', ...old.slice(0, 2)]);
});

test('a fill keeps the higher floor when pushes have trimmed its claim', async () => {
  const { reader, author, old, finish } = await startFill();
  const meanwhile = await author.postMany('meanwhile', 14);
  await app.drain();
  await finish();
  const { entries, floor } = await timeline.readTimeline(app.platform, reader.rowId, TOP, 100);
  expect([entries.length, floor]).toEqual([10, entries.at(-1)]);
  expect(await reader.wholeFeed(3)).toEqual([...meanwhile, ...old]);
});

test('a fill that a follow has overtaken cannot finish, even into a later claim', async () => {
  const { reader, old, claim, finish } = await startFill();
  const other = await app.signUp('other');
  await other.post('other');
  await app.drain();
  await reader.follow(other);
  await app.drain();
  expect(await finish()).toBe(false);
  expect(await claim()).not.toBeNull();
  expect(await finish()).toBe(false);
  expect(texts(await reader.feed({ first: 2 }))).toEqual(['other', old[0]]);
});

test('a fill whose process died is never served, and its claim expires', async () => {
  const { reader, old, claim } = await startFill();
  const key = timeline.timelineKey(app.config, reader.rowId);
  expect(await claim()).toBeNull();
  expect(await app.growth(TIMELINE_READS, async () => expect(await reader.wholeFeed(2)).toEqual(old))).toBe(
    0,
  );
  expect(await app.platform.redis.pttl(key)).toSatisfy((ms) => ms > 0 && ms <= 10_000);
  await app.platform.redis.pexpireat(key, 1);
  await expectFromTimeline(reader, old.slice(0, 3));
});

test('a fill from before a rebuild is missing to readers', async () => {
  const { reader, old, finish } = await startFill();
  const other = await app.signUp('other');
  await other.post('restored by hand');
  await app.drain();
  await app.sql(
    'INSERT INTO relationships (user_id, other_id, since, version, state) VALUES ($1, $2, now(), 1, 2)',
    reader.rowId,
    other.rowId,
  );
  expect(await app.cli(['rebuild', '--all'])).toMatchObject({ exitCode: 0 });
  await finish();
  await expectFromTimeline(reader, ['restored by hand', old[0]]);
});

test('a post delivered late and below the floor does not bridge the gap above it', async () => {
  const [reader, slow, middle, busy] = await app.signUpAll('reader', 'slow', 'middle', 'busy');
  for (const author of [slow, middle, busy]) await reader.follow(author);
  await app.drain();
  await reader.feed();
  const slowPosts = [await slow.post('slow 1'), await slow.post('slow 2'), await slow.post('slow 3')];
  await middle.post('middle');
  const newest = await busy.postMany('busy', 10);
  await app.drain();
  for (const post of slowPosts)
    await timeline.pushToTimelines(app.platform, [String(reader.rowId)], parsePostId(post.id));
  expect(await reader.wholeFeed(4)).toEqual([...newest, 'middle', 'slow 3', 'slow 2', 'slow 1']);
});

test('pushes in any order, with repeats, leave the newest entries sorted above the floor', async () => {
  // The halves of each number sit at the edges where 32-bit and 53-bit comparisons go wrong.
  const part = fc.constantFrom(
    1n,
    127n,
    128n,
    255n,
    2n ** 31n,
    2n ** 32n,
    2n ** 53n,
    2n ** 53n + 1n,
    2n ** 62n,
  );
  const newestFirst = (a, b) => Number(b.id - a.id || b.authorId - a.authorId);
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.record({ id: part, authorId: part }, { noNullPrototype: true }), {
        maxLength: 40,
        size: 'max',
      }),
      async (posts) => {
        await timeline.dropTimelines(app.platform, ['1']);
        const token = await timeline.claimTimeline(app.platform, 1n, 1n);
        await timeline.finishTimeline(app.platform, 1n, token, {
          entries: [],
          floor: { id: 0n, authorId: 0n },
        });
        for (const post of posts) await timeline.pushToTimelines(app.platform, ['1'], post);
        const expected = [...new Map(posts.map((post) => [`${post.id}:${post.authorId}`, post])).values()]
          .toSorted(newestFirst)
          .slice(0, 10);
        for (const [index, before] of [TOP, ...expected].entries()) {
          expect((await timeline.readTimeline(app.platform, 1n, before, 3)).entries).toEqual(
            expected.slice(index, index + 3),
          );
        }
      },
    ),
    cases(40),
  );
});
