// These tests load Fanline with four more types of item, which have only their descriptions.
import { readFileSync } from 'node:fs';
import { buildSchema } from 'graphql';
import { afterAll, expect, test, vi } from 'vitest';
import { eventsOf, headOf, inTurn, markRead, unreadOf } from '../support/activity.ts';

const TYPES_FILE = '../../subgraphs/activity/src/inbox/types.ts';

vi.resetModules();
const { postCreated } = await import('@fanline/posts');
const types = await import(TYPES_FILE);
const { ITEM_TYPES } = types;

/** A post whose clientId is "NAME OWNER" gives that owner an item of the type. */
const typeNamed = (name, action = {}, description = {}) => ({
  name,
  from: [
    {
      kind: postCreated,
      read({ userId, data, createdAt: at }) {
        const [wanted, owner] = data.clientId?.split(' ') ?? [];
        return wanted === name
          ? [{ ownerId: BigInt(owner), actorId: userId, accountId: userId, at, ...action }]
          : [];
      },
    },
  ],
  ...description,
});

const closed = new Set();
const ADDED = [
  typeNamed('WAVED'),
  typeNamed('NUDGED'),
  typeNamed('CLUB_INVITED', { detail: 'club_7' }, { holds: (_context, { detail }) => !closed.has(detail) }),
  typeNamed('CASE_CLOSED', { actorId: null }, { actorOf: () => null }),
];
vi.doMock(TYPES_FILE, () => ({ ...types, ITEM_TYPES: [...ADDED, ...ITEM_TYPES] }));

const { startApp, useApp } = await import('../support/app.ts');
const app = useApp({}, { split: false });

// Test files share their loaded modules.
afterAll(() => {
  vi.doUnmock(TYPES_FILE);
  vi.resetModules();
});

const give = (actor, owner, name) => () => actor.post('.', { clientId: `${name} ${owner.rowId}` });
const giveAll = (actor, owner) => ADDED.map(({ name }) => give(actor, owner, name));

/** Read one to a page, so that each item's cursor is used. */
const itemsOf = async (client) =>
  (await client.edges('inbox LIST()', 'node { id actorCount isUnread }', 1)).map(({ node }) => node);

const prefixesOf = async (client) => (await itemsOf(client)).map(({ id }) => id.split('_')[1]);

test('every value of InboxItemType has a description', () => {
  const values = buildSchema(readFileSync('schema.graphql', 'utf8')).getType('InboxItemType').getValues();
  expect(new Set(ITEM_TYPES.map(({ name }) => name))).toEqual(new Set(values.map(({ name }) => name)));
});

test('items of added types are listed, paged, found by id and logged', async () => {
  const [me, actor] = await app.signUpAll('me', 'actor');
  const events = await eventsOf(app, () => inTurn(app, () => actor.follow(me), ...giveAll(actor, me)));
  expect(await prefixesOf(me)).toEqual(['CASE-CLOSED', 'CLUB-INVITED', 'NUDGED', 'WAVED', '0']);
  for (const node of await itemsOf(me))
    expect(await me.ask(`{ inboxEdge(id: "${node.id}") { node { id actorCount isUnread } } }`)).toEqual({
      inboxEdge: { node },
    });
  expect(events.filter(({ type }) => type === 'inbox.added').map((it) => [it.detail, it.targetId])).toEqual([
    ['FOLLOWED', actor.id],
    ['WAVED', actor.id],
    ['NUDGED', actor.id],
    ['CLUB_INVITED', actor.id],
    ['CASE_CLOSED', null],
  ]);
});

test('each added type has its own read mark', async () => {
  const [me, actor, late] = await app.signUpAll('me', 'actor', 'late');
  await inTurn(app, () => actor.follow(me), ...giveAll(actor, me));
  expect(await markRead(me, await headOf(me, 'types: [FOLLOWED]'))).toBe(4);
  const head = await headOf(me);
  await inTurn(app, give(late, me, 'NUDGED'));
  expect(await markRead(me, head)).toBe(1);
  expect((await itemsOf(me)).map(({ isUnread }) => isUnread)).toEqual([true, ...Array(5).fill(false)]);
});

test('an item with no actor stays when the others are hidden', async () => {
  const [me, actor] = await app.signUpAll('me', 'actor');
  await inTurn(app, ...giveAll(actor, me));
  closed.add('club_7');
  expect(await prefixesOf(me)).toEqual(['CASE-CLOSED', 'NUDGED', 'WAVED']);
  closed.clear();
  await me.act('block', actor);
  expect([await itemsOf(me), await unreadOf(me)]).toMatchObject([[{ actorCount: 0 }], 1]);
});

test('a type that the previous release does not know is stored only once the upgrade is finished', async () => {
  const own = await startApp({}, { split: false });
  const [me, actor] = await own.signUpAll('me', 'actor');
  await own.sql('DELETE FROM finished_upgrades WHERE release = 3');
  await inTurn(own, give(actor, me, 'WAVED'), () => actor.follow(me));
  await own.cli(['migrate', '--finish']);
  await inTurn(own, give(actor, me, 'NUDGED'));
  expect(await prefixesOf(me)).toEqual(['NUDGED', '0']);
});
