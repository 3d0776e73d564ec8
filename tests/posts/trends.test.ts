import { DAY_MS } from '@fanline/platform';
import { beforeEach, expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { startApp, useApp } from '../support/app.ts';
import { IS_LONG } from '../support/long.ts';
import { spaceWith } from '../support/spaces.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { expireNow, FAR_OFF } from '../support/times.ts';
import { emptyTables } from '../transfer/tables.ts';

const app = useApp({ TAGS_THAT_NEVER_TREND: '#Slur, scam' });
beforeEach(() =>
  app
    .drain()
    .then(() => emptyTables(app))
    .then(() => {}),
);

const trendsOf = async (client = app.signedOut, args = '') =>
  (await client.ask(`{ trendingTags${args} { name accountCount } }`)).trendingTags.map(
    ({ name, accountCount }) => `${name} ${accountCount}`,
  );

/** Rows for an import: a post by each of that many accounts, an hour before this time of day. */
const uses = (text, accounts, daysAgo = 0) =>
  Array.from({ length: accounts }, (_, number) => ({
    author: `author${number}`,
    text,
    created_at: new Date(Date.now() - daysAgo * DAY_MS - 3_600_000).toISOString(),
  }));

const load = (...posts) => importRows(app.config, { posts: posts.flat() });

test('tags are in the order of how many more accounts use them than usually do', async () => {
  await load(
    uses('#New', 6),
    [uses('#grown', 12), uses('#grown', 6, 1)].flat(),
    [0, 1].flatMap((daysAgo) => uses('#steady', 20, daysAgo)),
    [0, 2, 3, 4, 5, 6, 7].flatMap((daysAgo) => uses('#rested', daysAgo ? 10 : 8, daysAgo)),
    uses('#old', 20, 1),
    uses('#few', 4),
    Array.from({ length: 30 }, (_, number) => uses(`#flood ${number}`, 1)).flat(),
    uses('#slur #SCAM', 9),
  );
  await expect.poll(trendsOf).toEqual(['new 6', 'grown 12']);
  expect(await trendsOf(app.staff, '(first: 1)')).toEqual(['new 6']);
  await expect(trendsOf(app.staff, '(first: 101)')).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
});

test("a reader's muted words take tags out of that reader's list, which is still full", async () => {
  await load(uses('#spider', 8), uses('#finale', 7), uses('#spiderman', 6), uses('#tea', 5));
  const reader = await app.signUp();
  await Promise.all([reader.muteWord('Spider'), reader.muteWord('#finale')]);
  await expect.poll(() => trendsOf(reader, '(first: 2)')).toEqual(['spiderman 6', 'tea 5']);
  expect(await trendsOf()).toHaveLength(4);
});

test('a post that a signed-out reader cannot discover counts for nobody, and is in no count', async () => {
  const [space, ...members] = await spaceWith(app, {}, 'a', 'b', 'c', 'd');
  const [shy, limited, other] = await app.signUpAll('shy', 'limited', 'other');
  await Promise.all([shy.update({ isPrivate: true }), app.staff.decide(limited, 'LIMIT')]);
  const [old, text] = [uses('', 1, 2)[0].created_at, '#open #nearly #secret'];
  await Promise.all([
    ...members.map((member) => member.postIn(space, text)),
    shy.post(text),
    limited.post(text),
    ...['FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME'].map((audience) => other.post(text, { audience })),
    app.backendFor(other).post(text, { createdAt: old }),
  ]);
  await app.drain();
  await load(uses('#open', 5), uses('#nearly', 4), {
    ...uses(text, 1)[0],
    author: 'held',
    moderation: 'held',
  });
  await expect.poll(trendsOf).toEqual(['open 5']);
  for (const reader of [members[0], shy, app.staff]) expect(await trendsOf(reader)).toEqual(['open 5']);
});

test('a trend falls when its posts or their authors are hidden', async () => {
  const hidings = Object.entries({
    deleted: (author, post) => author.deletePost(post),
    edited: (author, post) => author.updatePost(post, { text: 'no tag' }),
    narrowed: (author, post) => author.updatePost(post, { audience: 'FOLLOWERS' }),
    expired: (_author, post) => expireNow(app, post),
    removed: (_author, post) => app.staff.decide(post, 'REMOVE'),
    limited: (_author, post) => app.staff.decide(post, 'LIMIT'),
    author_limited: (author) => app.staff.decide(author, 'LIMIT'),
    author_suspended: (author) => app.staff.suspend(author),
    author_private: (author) => author.update({ isPrivate: true }),
    author_deleted: (author) => author.deleteAccount(),
  });
  await load(hidings.flatMap(([name]) => uses(`#${name}`, 4)));
  const authors = await app.signUpAll(...hidings.map(() => 'author'));
  const posts = await Promise.all(
    hidings.map(([name], at) => authors[at].post(`#${name}`, { expiresAt: FAR_OFF })),
  );
  await expect.poll(trendsOf).toEqual(hidings.map(([name]) => `${name} 5`).toSorted());
  await Promise.all(hidings.map(([, hide], at) => hide(authors[at], posts[at])));
  await expect.poll(trendsOf).toEqual([]);
});

test.runIf(CAN_COUNT_STATEMENTS)('readers share one reading of the trends', async () => {
  await load(uses('#shared', 5));
  await expect.poll(trendsOf).toEqual(['shared 5']);
  const sent = await statementsOf(() => Promise.all(Array.from({ length: 30 }, () => trendsOf())));
  expect(sent.filter(({ name }) => name === 'read-busiest-tags').length).toBeLessThan(4);
});

test("one account's flood of tags does not end a trend", async () => {
  // The list is kept for a minute after so many uses, so it has an app of its own.
  const flooded = await startApp();
  const text = `#real ${Array.from({ length: 29 }, (_, number) => `#junk${number}`).join(' ')}`;
  const flood = uses(text, 900, -0.02).map((post) => ({ ...post, author: 'flooder' }));
  await importRows(flooded.config, { posts: [...uses('#real', 50), ...flood] });
  expect(await trendsOf(flooded.signedOut)).toEqual(['real 51']);
});

// Its list is kept for a minute, so it comes last.
test.runIf(IS_LONG)(
  "a busy app's latest hours are compared with the same hours of earlier days",
  async () => {
    const thirtyTags = Array.from({ length: 30 }, (_, number) => `#steady${number}`).join(' ');
    await load(
      [0, 1].flatMap((daysAgo) => uses(thirtyTags, 700, daysAgo + (daysAgo ? -0.01 : 0))),
      uses('#earlier', 50, 0.5),
      [uses('#rising', 8, -0.02), uses('#rising', 50, 1.5)].flat(),
    );
    await expect.poll(trendsOf).toEqual(['rising 8']);
  },
);
