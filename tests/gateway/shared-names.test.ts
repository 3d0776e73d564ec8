// An added subgraph's name wins over a built-in one outside the core.
import { expect, onTestFinished, test } from 'vitest';
import { Supergraph, yieldingNames } from '../../gateway/src/federation/supergraph.ts';
import { onUser, startAdded } from '../support/added.ts';
import { startApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { launchApart } from '../support/launch.ts';
import { IS_LONG } from '../support/long.ts';

test('an added field wins over the built-in one, with its own price, and the log and doctor say what is left out', async () => {
  const added = await startAdded(
    'own',
    `${onUser('data: String')} type Query { nodes(ids: [ID!]!): [Item] } type Item { a: Int } type UpsertAccountsPayload { n: Int }`,
    { _entities: [{ data: 'theirs' }], nodes: [{ a: 1 }] },
  );
  const app = await startApp(
    { EXTRA_SUBGRAPHS: added.setting, MAX_QUERY_COST: '50' },
    { workers: false, split: false },
  );
  const me = await app.signUp('me', { data: { ours: true } });
  expect(await me.ask('{ me { data } }')).toEqual({ me: { data: 'theirs' } });
  expect(
    await me.ask('query ($ids: [ID!]!) { nodes(ids: $ids) { a } }', { ids: Array(100).fill('x') }),
  ).toEqual({ nodes: [{ a: 1 }] });
  await expect(
    app.staff.ask('mutation { upsertAccounts(accounts: []) { __typename } }'),
  ).rejects.toMatchObject({
    code: 'GRAPHQL_VALIDATION_FAILED',
  });

  const gateway = await launchApart([], { ...app.settings, LOG_LEVEL: 'warn' });
  onTestFinished(() => gateway.stop());
  expect(await new Client(`${gateway.url}/graphql`, me.headers).ask('{ me { data } }')).toEqual({
    me: { data: 'theirs' },
  });
  for (const text of [gateway.log, (await app.cli(['doctor'])).stdout])
    for (const name of ['User.data', 'Query.nodes', 'Mutation.upsertAccounts']) expect(text).toContain(name);
});

test('the graph composes whichever name outside the core an added subgraph uses', async () => {
  const added = await startAdded('own', null);
  const [name, url] = added.setting.split('=');
  const log = { child: () => log, warn() {}, error() {} };
  // Only an entity or a root type can be given a field by another subgraph.
  const usable = yieldingNames().filter((it) => !/(Input|Edge|^Relationship)\./.test(it));
  for (const later of usable.filter(
    (it, index) => IS_LONG || index % 20 === 0 || /^\w+\.spaces?$/.test(it),
  )) {
    const [type, field] = later.split('.');
    const key = ['User', 'Post', 'Space'].includes(type) ? '@key(fields: "id") { id: ID!' : '{';
    added.sdl = field
      ? `type ${type} ${key} ${field}: Float }`
      : `type ${type} { theirs: Float } type Query { theirs: ${type} }`;
    const supergraph = new Supergraph({ config: { EXTRA_SUBGRAPHS: [{ name, url }] }, log });
    await supergraph.refresh();
    expect([later, supergraph.faults.get(name), supergraph.leftOut.has(later)]).toEqual([
      later,
      undefined,
      true,
    ]);
  }
});

test.each(['compiled', 'gateway'])(
  'an app that has spaces of its own keeps them, and its feed (%s)',
  async (EXECUTOR) => {
    const theirs = { space: { id: 's1', floor: 3, membership: { fee: 9 } } };
    const added = await startAdded(
      'own',
      `type Space @key(fields: "id") { id: ID! floor: Int membership: Membership } type Membership { fee: Int }
      enum Moderation { STRICT } type Query { space: Space, mode: Moderation }`,
      theirs,
    );
    const app = await startApp(
      { EXTRA_SUBGRAPHS: added.setting, EXECUTOR },
      { workers: false, split: false },
    );
    const me = await app.signUp();
    const post = await me.post('mine');
    expect(await me.ask('{ space { id floor membership { fee } } }')).toEqual(theirs);
    expect(await me.wholeFeed()).toEqual(['mine']);
    expect(await me.ask(`{ nodes(ids: ["${post.id}", "s1"]) { id } }`)).toEqual({
      nodes: [{ id: post.id }, null],
    });
    await expect(me.makeSpace('Ours')).rejects.toMatchObject({ code: 'GRAPHQL_VALIDATION_FAILED' });
  },
);

test('only a mutation outside the core waits for an added subgraph that has never answered', async () => {
  const added = await startAdded('own', null);
  const app = await startApp({ EXTRA_SUBGRAPHS: added.setting, LOG_LEVEL: 'silent' }, { workers: false });
  const upsert = async () =>
    (await app.staff.send('mutation { upsertAccounts(accounts: []) { users { id } } }')).errors;
  await app.signUp();
  expect(await upsert()).toMatchObject([
    { message: expect.stringContaining('own'), extensions: { code: 'UNAVAILABLE' } },
  ]);
  added.sdl = 'scalar JSON type Query { settings: JSON }';
  await expect.poll(upsert).toBeUndefined();
  const me = await app.signUp('me', { data: { a: 1 } });
  expect(await me.view(me, 'data')).toEqual({ data: { a: 1 } });
});

test('an added subgraph may be named activity, beside the built-in one', async () => {
  const added = await startAdded('activity', 'type Query { steps: Int }', { steps: 7 });
  const me = await (await startApp({ EXTRA_SUBGRAPHS: added.setting }, { workers: false })).signUp();
  expect(await me.ask('{ steps unreadInboxCount }')).toEqual({ steps: 7, unreadInboxCount: 0 });
});
