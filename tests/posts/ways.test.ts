// Every way to a post, for every kind of viewer, after every revocation, with the workers stopped.
import { readFileSync } from 'node:fs';
import { defineBroadcast } from '@fanline/platform';
import { buildSchema, getNamedType, isObjectType } from 'graphql';
import { beforeAll, expect, test } from 'vitest';
import { announce } from '../../subgraphs/feed/src/timelines/announce.ts';
import { parsePostCursor, parsePostId } from '../../subgraphs/posts/src/hydration/key.ts';
import { tagRoute } from '../../subgraphs/posts/src/tags/find.ts';
import { useApp } from '../support/app.ts';
import { ofUser } from '../support/client.ts';
import { useCheck } from '../support/moderation.ts';
import { open } from '../support/streams.ts';
import { closePollNow } from '../support/times.ts';
import { factsOf, REVOCATIONS } from './ways-revocations.ts';
import { makeScene, startOfScroll } from './ways-scenes.ts';
import { WAYS } from './ways.ts';

const app = useApp(await useCheck());

test('the table has every field that leads to a post', () => {
  const schema = buildSchema(readFileSync('schema.graphql', 'utf8'));
  const fieldsOf = (type) => (isObjectType(type) ? Object.values(type.getFields()) : []);
  // A way through an account is one of that account's own fields.
  const leadsToPost = (type, seen = new Set(['User'])) =>
    ['Post', 'Node'].includes(type.name) ||
    (!seen.has(type.name) &&
      fieldsOf(type).some((field) => leadsToPost(getNamedType(field.type), seen.add(type.name))));
  const wanted = Object.values(schema.getTypeMap()).flatMap((type) =>
    fieldsOf(type)
      .filter((field) => leadsToPost(getNamedType(field.type)))
      .map(({ name }) => `${type.name}.${name}`),
  );
  expect([...new Set(WAYS.flatMap(([fields]) => fields.split(' ')))].toSorted()).toEqual(wanted.toSorted());
});

const scenes = new Map();
/** For you leaves out what its reader has marked, whoever may see it. So the marks are set aside while it is read. */
async function withoutMarks({ secret }, read) {
  const { authorId, id } = parsePostId(secret.id);
  const move = (from) =>
    app.pool.query('UPDATE marks SET post_id = -post_id WHERE author_id = $1 AND post_id = $2', [
      authorId,
      from,
    ]);
  await move(id);
  return read().finally(() => move(-id));
}

beforeAll(async () => {
  for (const revocation of REVOCATIONS) scenes.set(revocation, await makeScene(app, revocation));
  // A drain waits up to a second for the job that ends polls, so all of them close together.
  for (const { secret } of scenes.values()) await closePollNow(app, secret);
  await app.drain();
  await app.stopWorkers();
  for (const s of scenes.values())
    await withoutMarks(s, async () => {
      for (const [name, own] of Object.entries(s.own)) own.scroll = await startOfScroll(s[name]);
    });
}, 600_000);

/** What each account's subscription gets. `send` gets the accounts that listen, and gives each a text that marks its end. */
async function listen(s, gauge, query, send) {
  const listeners = () => app.metric(gauge);
  await expect.poll(listeners).toBe(0);
  const streams = new Map(Object.keys(s.own).map((name) => [name, open('WebSocket', s[name], query)]));
  const live = () => [...streams.keys()].filter((name) => !streams.get(name).ended);
  await expect.poll(async () => (await listeners()) === live().length).toBe(true);
  const names = live();
  const ends = await send(names);
  const heard = (name) => JSON.stringify(streams.get(name).results);
  await expect.poll(() => names.filter((name, at) => !heard(name).includes(ends[at]))).toEqual([]);
  for (const stream of streams.values()) stream.close();
  return [...streams].map(([name, { results }]) => [name, results]);
}

const firstEdges = (s, names, listOf, edge) =>
  Promise.all(names.map(async (name) => (await s[name].edges(listOf(s[name]), edge))[0]));

/** The notices of posts that were on their way at the revocation, by every route. A viewer's own new post marks the end. */
const noticesOf = (s, query) =>
  listen(s, 'fanline_feed_listeners', query.replace('postAdded {', 'postAdded { cursor'), async (names) => {
    const lasts = await firstEdges(
      s,
      names,
      (viewer) => ofUser(viewer, 'posts', 'kinds: ["last"]'),
      'cursor',
    );
    const ends = lasts.map(({ cursor }) => cursor);
    const posts = [
      parsePostId(s.secret.id),
      parsePostId(s.quote.id),
      ...[s.repostCursor, ...ends].map(parsePostCursor),
    ];
    const routes = [BigInt(s.space.id.slice(1)), tagRoute(s.author.handle)];
    announce(app.platform, { posts: posts.map((key) => ({ key, routes: [key.authorId, ...routes] })) });
    return ends;
  });

/** The same for an inbox item. A viewer's item about a new follower marks the end. */
const inboxNoticesOf = (s, query) =>
  listen(s, 'fanline_inbox_listeners', query, async (names) => {
    const lasts = await firstEdges(s, names, () => 'inbox LIST(types: [FOLLOWED])', 'node { id }');
    const ids = [...names.flatMap((name) => s.own[name].itemId ?? []), ...lasts.map(({ node }) => node.id)];
    defineBroadcast('inbox').send(app.platform, ids);
    return names.map(() => 'FOLLOWED');
  });

const CHANGES = WAYS.find(([fields]) => fields === 'Subscription.postChanged')[1];

/** Every viewer listens from before the revocation. After it, the post's count changes as a worker would change it. */
async function listenThrough(s, revoke) {
  const names = [...Object.keys(s.own), 'signedOut', 'staff'];
  const listeners = () => expect.poll(() => app.metric('fanline_change_listeners'));
  await listeners().toBe(0);
  s.changes = names.map((name) => [name, open('WebSocket', s[name], CHANGES(s))]);
  await listeners().toBe(names.length);
  await revoke();
  const { authorId, id } = parsePostId(s.secret.id);
  await app.pool
    .query(`INSERT INTO reply_counts (author_id, post_id, slot, count) VALUES (${authorId}, ${id}, 99, 1);
    INSERT INTO journal (keys) VALUES ('{"reply_counts ${authorId}:${id}"}')`);
}

/** Each viewer's last notice, once that agrees with a query. */
const lastChanges = (s) =>
  Promise.all(
    s.changes.map(async ([name, stream]) => {
      const last = () => stream.results.at(-1)?.data.postChanged.post ?? null;
      await expect.poll(last).toEqual(await s[name].viewPost(s.secret, 'text replyCount'));
      stream.close();
      return [name, last()];
    }),
  );

/** Takes the ids out of an operation, so that the server need not compile it again for each scene. */
function withVariables(operation) {
  const ids = [];
  const body = operation.replaceAll(/"([a-z]\d[\d_]+)"/g, (_all, id) => `$id${ids.push(id)}`);
  if (ids.length === 0) return [operation];
  const declared = ids.map((_id, at) => `$id${at + 1}: ID!`).join();
  const query = body.replace(/^(mutation)?/, (_all, type = 'query') => `${type} (${declared})`);
  return [query, Object.fromEntries(ids.map((id, at) => [`id${at + 1}`, id]))];
}

/** Each viewer's name and answer. One with no account borrows what the last account has. */
function answersBy(s, [fields, operationOf]) {
  if (fields === 'Subscription.postAdded') return noticesOf(s, operationOf());
  if (fields === 'Subscription.inboxItemAdded') return inboxNoticesOf(s, operationOf());
  if (fields === 'Subscription.postChanged') return lastChanges(s);
  const accounts = Object.keys(s.own);
  const ask = (name) => s[name].send(...withVariables(operationOf(s, s.own[name] ?? s.own[accounts.at(-1)])));
  const askAll = () =>
    Promise.all([...accounts, 'signedOut', 'staff'].map(async (name) => [name, await ask(name)]));
  return fields.startsWith('Query.forYou') ? withoutMarks(s, askAll) : askAll();
}

test.each(REVOCATIONS)(
  'after $name, each way shows the post to exactly those who may see it',
  async (revocation) => {
    const s = scenes.get(revocation);
    await Promise.all(Object.keys(s.own).map((name) => s[name].post('the end', { kind: 'last' })));
    await listenThrough(s, async () => {
      for (const step of revocation.steps) await step(s);
    });
    const [got, wanted] = [[], []];
    for (const way of WAYS) {
      const [fields, operationOf, shows] = way;
      for (const [name, answer] of await answersBy(s, way)) {
        expect(JSON.stringify(answer)).not.toMatch(/INTERNAL_SERVER_ERROR|GRAPHQL_/);
        const label = `${name} by ${fields.split(' ')[0]}: ${operationOf(s, s.own[name] ?? s.own.author)}`;
        if (JSON.stringify(answer).includes(s.words)) got.push(label);
        if (shows(factsOf(revocation, name))) wanted.push(label);
      }
    }
    expect(got).toEqual(wanted);
  },
);
