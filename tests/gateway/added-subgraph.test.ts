import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { onUser, startAdded } from '../support/added.ts';
import { startApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { open } from '../support/streams.ts';

const schemaWith = (field) =>
  `extend schema @link(url: "https://specs.apollo.dev/federation/v2.5", import: ["@authenticated"]) type Query { ${field} }`;

async function expectNoChangeBy(badField) {
  let [field, asked] = [badField, 0];
  const added = createServer((_request, response) => {
    asked++;
    response.end(JSON.stringify({ data: { _service: { sdl: schemaWith(field) } } }));
  });
  await once(added.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void added.close());
  const app = await startApp(
    { EXTRA_SUBGRAPHS: `added=http://127.0.0.1:${added.address().port}/`, LOG_LEVEL: 'silent' },
    { workers: false },
  );
  const fields = async () =>
    (await app.signedOut.ask('{ __type(name: "Query") { fields { name } } }')).__type.fields.map(
      ({ name }) => name,
    );
  const own = await fields();

  field = 'good: Int';
  await expect.poll(fields).toContain('good');
  [field, asked] = [badField, 0];
  await expect.poll(() => asked).toBeGreaterThan(1);
  expect((await fields()).toSorted(), badField).toEqual([...own, 'good'].toSorted());
}

// They run at once, because each mostly waits for the gateway's next look at the schema.
test('an added schema that does not compose, needs a feature that the gateway lacks, or is not GraphQL changes nothing, at the start or later', async () => {
  await Promise.all(['me: Int', 'secret: Int @authenticated', '{'].map(expectNoChangeBy));
});

const startWith = (...added) =>
  startApp(
    { EXTRA_SUBGRAPHS: added.map(({ setting }) => setting).join(), LOG_LEVEL: 'silent' },
    { workers: false },
  );

test("the manual's example of a connection composes, and is served", async () => {
  const manual = readFileSync('docs/apps/extending.md', 'utf8');
  const [sdl] = /type PageInfo @shareable[^`]*/.exec(manual);
  const data = { invitations: { pageInfo: { hasNextPage: true } } };
  const app = await startWith(await startAdded('rsvps', sdl, data));
  expect(await app.signedOut.ask('{ invitations { pageInfo { hasNextPage } } }')).toEqual(data);
});

const needing = (own, other) => onUser(`${other}: Int @external ${own}: Int @requires(fields: "${other}")`);

test.each([
  ['one that starts later', needing('rank', 'score'), onUser('score: Int')],
  [
    'one that starts later and depends on it in turn',
    needing('rank', 'score') + 'extend type User { level: Int }',
    needing('badge', 'level') + 'extend type User { score: Int }',
  ],
])('an added subgraph that depends on %s is composed once both answer', async (_case, earlySdl, lateSdl) => {
  const [early, broken, late] = await Promise.all([
    startAdded('early', earlySdl),
    startAdded('broken', 'type Query { me: Int }'),
    startAdded('late', null),
  ]);
  const app = await startWith(early, broken, late);
  const fields = async () =>
    (await app.signedOut.ask('{ __type(name: "User") { fields { name } } }')).__type.fields.map(
      ({ name }) => name,
    );
  expect(await fields()).not.toContain('rank');
  late.sdl = lateSdl;
  await expect.poll(fields).toEqual(expect.arrayContaining(['rank', 'score']));
});

test('an added subgraph adds nothing to a suspended account in the answer of a mutation', async () => {
  const app = await startWith(
    await startAdded('scores', onUser('score: Int'), { _entities: [{ score: 7 }] }),
  );
  const [me, other] = await app.signUpAll('me', 'other');
  const mute = async () =>
    (await me.ask(`mutation { mute(userId: "${other.id}") { user { id score } } }`)).mute.user;
  expect(await mute()).toEqual({ id: other.id, score: 7 });
  await app.staff.suspend(other);
  expect(await mute()).toEqual({ id: other.id, score: null });
});

const SCORED = 'type Post @key(fields: "id") { id: ID! score: Int } type Query { best: Post }';

test('a post that an added subgraph returns is null once it is hidden, whichever fields are selected', async () => {
  const added = await startAdded('scores', SCORED);
  const app = await startWith(added);
  for (const hide of [
    (author, reader) => author.act('block', reader),
    (author, _reader, post) => author.deletePost(post),
    (author) => app.staff.suspend(author),
    (author) => author.update({ isPrivate: true }),
  ]) {
    const [author, reader] = await app.signUpAll('author', 'reader');
    const { id } = await author.post('hello');
    added.data = { best: { __typename: 'Post', id, score: 7, fanlineReferenceToPost: id } };
    expect(await reader.ask('{ best { text score } }')).toEqual({ best: { text: 'hello', score: 7 } });
    await hide(author, reader, { id });
    for (const fields of ['text', 'id score', 'score', '__typename'])
      expect(await reader.ask(`{ best { ${fields} } }`)).toEqual({ best: null });
  }
});

test("a notice has an added subgraph's fields, which it fetches with the listener's credentials", async () => {
  const added = await startAdded('scores', SCORED, { _entities: [{ score: 7 }] });
  const app = await startApp({ EXTRA_SUBGRAPHS: added.setting });
  const [reader, author] = await readerFollowing(app, 'author');
  const backend = app.backendFor(reader);
  const { results } = open('SSE', backend, 'subscription { postAdded { node { text score } } }');
  await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(1);
  await author.post('live');
  await expect.poll(() => results).toEqual([{ data: { postAdded: { node: { text: 'live', score: 7 } } } }]);
  expect(added.lastHeaders).toMatchObject(backend.headers);
});

test('an added subgraph that is down costs only its own fields', async () => {
  const added = await startAdded('scores', SCORED);
  const app = await startWith(added);
  const author = await app.signUp('author');
  const { id } = await author.post('hello');
  added.sdl = null;
  expect(await author.send(`{ post(id: "${id}") { text score } }`)).toMatchObject({
    data: { post: { text: 'hello', score: null } },
    errors: [{ extensions: { code: 'UNAVAILABLE' } }],
  });
  expect((await fetch(new URL('/readyz', app.url))).status).toBe(200);
});
