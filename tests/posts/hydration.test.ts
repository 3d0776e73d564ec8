import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp();
let reader, first;

beforeAll(async () => {
  let author;
  [reader, author] = await readerFollowing(app, 'author');
  first = await author.post('first');
  const quote = await author.post('second', { quoteId: first.id });
  await author.post('third', { quoteId: quote.id });
  await Promise.all([
    reader.mark('bookmark', first),
    reader.mark('react', first),
    reader.reply(first, 'a reply'),
  ]);
  await app.drain();
});

const TABLES = ['bookmarks', 'marks', 'marker_counts', 'reply_counts'];

test.runIf(CAN_COUNT_STATEMENTS).each([
  ['text', []],
  ['bookmarkedByMe', ['bookmarks']],
  ['text bookmarkedByMe @skip(if: true)', []],
  ['myReactions repostedByMe', ['marks']],
  ['repostCount reactionCounts { count } replyCount', ['marker_counts', 'reply_counts']],
])('a page of { %s } reads %j once, and no other feature’s table', async (fields, tables) => {
  await app.pauseWorkers();
  const sent = await statementsOf(() => reader.ask(`{ feed { edges { node { ${fields} } } } }`));
  expect(
    TABLES.flatMap((table) =>
      sent.filter(({ text }) => new RegExp(`FROM ${table}\\s`).test(text)).map(() => table),
    ),
  ).toEqual(tables);
});

test('each request gets the fields that its own conditions select, however often the operation has run', async () => {
  const query = `query ($more: Boolean!) { feed(first: 1) { edges { node { ...Own quoted { ...Own quoted { ...Own } } } } } }
    fragment Own on Post { text replyCount @include(if: $more) kept: bookmarkedByMe @include(if: $more) }`;
  const chain = (make) => ({ ...make('third'), quoted: { ...make('second'), quoted: make('first') } });
  for (const more of [false, true, false, true, false, true]) {
    const { feed } = await reader.ask(query, { more });
    expect(feed.edges[0].node).toEqual(
      chain((text) =>
        more ? { text, replyCount: Number(text === 'first'), kept: text === 'first' } : { text },
      ),
    );
  }
});

test('aliases of one field may select different facts, and a list of nodes may mix posts with accounts', async () => {
  const { nodes, feed } = await reader.ask(`{
    nodes(ids: ["${reader.id}", "${first.id}", "none"]) { ... on Post { myReactions } }
    feed { a: edges { node { replyCount } } b: edges { x: node { bookmarkedByMe } y: node { myReactions } } } }`);
  expect(nodes).toEqual([{}, { myReactions: ['like'] }, null]);
  expect([feed.a.at(-1), feed.b.at(-1)]).toEqual([
    { node: { replyCount: 1 } },
    { x: { bookmarkedByMe: true }, y: { myReactions: ['like'] } },
  ]);
});

test('a fact that cannot be loaded fails only the fields that need it, and a write still answers', async () => {
  await app.sql('ALTER TABLE bookmarks RENAME TO bookmarks_away');
  onTestFinished(() => app.sql('ALTER TABLE bookmarks_away RENAME TO bookmarks'));
  const page = await reader.send('{ feed(first: 1) { edges { node { text quoted { bookmarkedByMe } } } } }');
  expect([page.data.feed.edges, page.errors.map(({ path }) => path.at(-1))]).toEqual([
    [{ node: { text: 'third', quoted: null } }],
    ['bookmarkedByMe'],
  ]);
  const write = await reader.send(
    `mutation { undoRepost(postId: "${first.id}") { postId post { bookmarkedByMe } } }`,
  );
  expect(write.data).toEqual({ undoRepost: { postId: first.id, post: null } });
});

test('a stored reply that names itself as its root is hidden', async () => {
  const writer = await app.signUp();
  const reply = await writer.reply(await writer.post('a root'), 'in a circle');
  await app.drain();
  await app.sql(`UPDATE posts SET root_id = id WHERE author_id = $1 AND root_id IS NOT NULL`, writer.rowId);
  expect(await app.signedOut.viewPost(reply, 'text')).toBeNull();
});
