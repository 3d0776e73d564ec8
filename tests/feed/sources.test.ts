import { backgroundContext } from '@fanline/platform';
import {
  byOneOf,
  feedOf,
  listOfFeed,
  newestKeys,
  parsePostCursor,
  readPosts,
  WHOLE_FEED,
} from '@fanline/posts';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { postsTagged } from '../../subgraphs/posts/src/tags/list.ts';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';

const app = useApp();

const postsOf = (id) => ({
  rule: byOneOf([id]),
  newest: (context, wanted) => newestKeys(context, [id], wanted),
});

test('a feed of several sources has each of their posts once, newest first, in full pages', async () => {
  const authors = await app.signUpAll('first', 'second', 'third');
  const drafts = fc.record({
    by: fc.nat(2),
    tags: fc.subarray(['#red', '#blue']),
    audience: fc.constantFrom('PUBLIC', 'PUBLIC', 'ONLY_ME'),
  });
  const written = [];
  for (const [at, draft] of fc.sample(fc.noBias(drafts), { seed: 1, numRuns: 40 }).entries()) {
    const { text } = await authors[draft.by].post(`${at} ${draft.tags.join(' ')}`, {
      audience: draft.audience,
    });
    written.unshift({ ...draft, text });
  }
  await app.drain();
  const routes = [
    ...authors.map(({ rowId }, at) => ({ source: postsOf(BigInt(rowId)), has: ({ by }) => by === at })),
    ...['red', 'blue'].map((tag) => ({
      source: postsTagged(tag),
      has: ({ tags }) => tags.includes(`#${tag}`),
    })),
  ];

  const holds = async (chosen, size) => {
    const feed = feedOf(
      { id: null, isStaff: false },
      chosen.map(({ source }) => source),
      WHOLE_FEED,
    );
    const texts = [];
    for (let cursor = null, isFull = true; isFull;) {
      const context = backgroundContext(app.platform, 'test');
      const { edges } = await readPosts(context, listOfFeed(context, feed, parsePostCursor(cursor)), size);
      texts.push(...edges.map(({ node }) => node.text));
      [cursor, isFull] = [edges.at(-1)?.cursor, edges.length === size];
    }
    const due = written.filter((post) => post.audience === 'PUBLIC' && chosen.some(({ has }) => has(post)));
    expect(texts).toEqual(due.map(({ text }) => text));
  };
  const sizes = fc.integer({ min: 1, max: 9 });
  await fc.assert(fc.asyncProperty(fc.subarray(routes, { minLength: 1 }), sizes, holds), {
    seed: 1,
    numRuns: 40,
  });
});

test('a run of muted entries does not send a home page to Postgres', async () => {
  const [reader, heard, muted] = await readerFollowing(app, 'heard', 'muted');
  await heard.postMany('old', 40);
  await muted.postMany('muted', 20);
  await heard.postMany('new', 20);
  await reader.act('mute', muted);
  await app.drain();
  await reader.feed();
  expect(await app.growth(TIMELINE_READS, () => reader.feed({ first: 20 }))).toBe(1);
});
