import { expect, test } from 'vitest';
import { eventsOf, headOf, markRead, notify, unreadOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { spaceWith } from '../support/spaces.ts';

const app = useApp();

const ITEM =
  'id type kind data actors(first: 10) { handle } actorCount post { text } space { name } isUnread';

/** It checks that the count agrees with the list. */
async function itemsOf(client) {
  const items = (await client.edges('inbox LIST(types: [APP])', `node { ${ITEM} }`, 2)).map(
    ({ node }) => node,
  );
  expect(await unreadOf(client)).toBe(items.filter(({ isUnread }) => isUnread).length);
  return items;
}

const send = (owners, input) => notify(app.staff, owners, input);
const named = (...clients) => clients.map(({ handle }) => ({ handle }));
const toldBy = async (work) => (await eventsOf(app, work)).filter(({ type }) => type === 'inbox.added');

test('an item is in the inbox when the call answers, even with no worker', async () => {
  const [space, giver, owner] = await spaceWith(app, {}, 'owner');
  const post = await giver.post('for you');
  await app.pauseWorkers();
  await markRead(owner);
  const data = { text: 'a\0 \ud800 <b>', list: [1, null] };
  await send([owner], { kind: 'gift.sent_v-2', data, actor: giver, post, space });
  const [item] = await itemsOf(owner);
  expect(item).toMatchObject({
    type: 'APP',
    kind: 'gift.sent_v-2',
    data,
    actors: named(giver),
    actorCount: 1,
  });
  expect(item).toMatchObject({ post: { text: 'for you' }, space: { name: space.name }, isUnread: true });
  expect((await owner.ask(`{ inboxEdge(id: "${item.id}") { node { ${ITEM} } } }`)).inboxEdge.node).toEqual(
    item,
  );
});

test('an actor who is erased while the call waits leaves no data', async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  await send([owner]);
  const { release } = await hold(app, 'SELECT FROM inboxes WHERE user_id = $1 FOR UPDATE', owner.rowId);
  const call = send([owner], { actor, data: { name: 'A name' } }).catch(({ code }) => code);
  await untilWaiting(app);
  await actor.deleteAccount();
  await release();
  expect(await call).toBe('NOT_FOUND');
  expect(
    await app.sql('SELECT FROM inbox_app_actions WHERE user_id = $1 AND data IS NOT NULL', owner.rowId),
  ).toEqual([]);
});

test('an item with no actor is listed', async () => {
  const owner = await app.signUp();
  for (const kind of ['a.1', 'b_', '-']) await send([owner], { kind });
  const bare = { actors: [], actorCount: 0, data: null, post: null, space: null };
  expect(await itemsOf(owner)).toMatchObject(['-', 'b_', 'a.1'].map((kind) => ({ kind, ...bare })));
});

test('a call passes over its actor and those with no account', async () => {
  const [owner, actor, gone] = await app.signUpAll('owner', 'actor', 'gone');
  await gone.deleteAccount();
  expect(await send([owner, owner, actor, gone, 'nobody'], { actor })).toBe(1);
  expect(await itemsOf(actor)).toEqual([]);
  expect(await send([])).toBe(0);
});

test('a repeat notifies only those whom no call with its clientId has named', async () => {
  const [early, late] = await app.signUpAll('early', 'late');
  await send([early], { clientId: 'sale', data: { page: 1 } });
  await markRead(early);
  const again = () => send([early, late], { clientId: 'sale', groupKey: 'other', data: { page: 2 } });
  const told = await toldBy(async () =>
    expect(await Promise.all([again(), again(), again()])).toEqual([2, 2, 2]),
  );
  expect(told).toMatchObject([{ userId: late.id }]);
  expect(await itemsOf(early)).toMatchObject([{ data: { page: 1 }, isUnread: false }]);
  expect(await itemsOf(late)).toMatchObject([{ data: { page: 2 }, isUnread: true }]);
});

test('calls of one kind, key and day are one item, with the data of the latest', async () => {
  const [owner, a, b] = await app.signUpAll('owner', 'a', 'b');
  await send([owner], { groupKey: 'other' });
  await send([owner], { groupKey: 'k', kind: 'wave' });
  for (const [n, actor] of [a, b, undefined, a].entries())
    await send([owner], { groupKey: 'k', actor, data: { n } });
  expect(await itemsOf(owner)).toMatchObject([
    { kind: 'gift', data: { n: 3 }, actors: named(a, b), actorCount: 2 },
    { kind: 'wave' },
    { kind: 'gift' },
  ]);
});

test('a group counts each of many actors once', async () => {
  const [owner, ...actors] = await app.signUpAll(...Array(14).fill('user'));
  for (const actor of [...actors, ...actors]) await send([owner], { groupKey: 'k', actor });
  expect(await itemsOf(owner)).toMatchObject([
    { actors: named(...actors.toReversed().slice(0, 10)), actorCount: 13 },
  ]);
});

test('a call after the head cursor leaves its group unread', async () => {
  const owner = await app.signUp();
  await send([owner], { groupKey: 'k' });
  const head = await headOf(owner);
  await send([owner], { groupKey: 'k' });
  expect(await markRead(owner, head)).toBe(1);
  expect(await markRead(owner)).toBe(0);
});

const HIDINGS = {
  'its actor is muted': ({ owner, actor }) => owner.act('mute', actor),
  'its actor blocks the owner': ({ owner, actor }) => actor.act('block', owner),
  'its actor is suspended': ({ actor }) => app.staff.suspend(actor),
  'its post is narrowed': ({ author, post }) => author.updatePost(post, { audience: 'ONLY_ME' }),
  'its post has a muted word': ({ owner }) => owner.muteWord('secret'),
  'its space is deleted': ({ author, space }) => author.deleteSpace(space),
};

async function scene() {
  const [space, author, owner] = await spaceWith(app, {}, 'owner');
  const [actor, post] = [await app.signUp('actor'), await author.post('secret')];
  await app.drain();
  await markRead(owner);
  return { space, author, owner, actor, post, input: { actor, post, space, data: { is: 'secret' } } };
}

test.each(Object.keys(HIDINGS))('a call shows nothing, alone or in a group, once %s', async (name) => {
  const cast = await scene();
  const { owner, author, input } = cast;
  await send([owner], { groupKey: 'k', actor: author, data: { is: 'plain' } });
  await markRead(owner);
  const before = await itemsOf(owner);
  await send([owner], input);
  await send([owner], { groupKey: 'k', ...input });
  expect(await itemsOf(owner)).toMatchObject(Array(2).fill({ data: input.data, isUnread: true }));
  await HIDINGS[name](cast);
  expect(await itemsOf(owner)).toEqual(before);
});

test('a call that was hidden when it came is listed later, and has not notified', async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  await owner.act('mute', actor);
  expect(await toldBy(() => send([owner], { actor }))).toEqual([]);
  await owner.act('unmute', actor);
  expect(await itemsOf(owner)).toMatchObject([{ actors: named(actor), isUnread: false }]);
});

test('a group shows the call behind many hidden ones, and shows those again once they may', async () => {
  const [owner, loud] = await app.signUpAll('owner', 'loud');
  await send([owner], { groupKey: 'k', data: { by: 'app' } });
  await markRead(owner);
  for (let n = 0; n < 30; n++) await send([owner], { groupKey: 'k', actor: loud, data: { n } });
  await app.staff.suspend(loud);
  expect(await itemsOf(owner)).toMatchObject([{ data: { by: 'app' }, actorCount: 0, isUnread: false }]);
  await app.staff.suspend(loud, false);
  expect(await itemsOf(owner)).toMatchObject([{ data: { n: 29 }, actorCount: 1, isUnread: true }]);
});

test("neither the item's id nor its stored events hold the app's texts", async () => {
  const { owner, actor, post, space, input } = await scene();
  await app.pauseWorkers();
  await send([owner], { ...input, clientId: 'secret' });
  await send([owner], { ...input, groupKey: 'secret' });
  const stored = async (table) =>
    (await app.sql(`SELECT t::text AS row FROM ${table} t`)).map(({ row }) => row).join();
  expect(await stored('outbox')).toMatch(/^(?!.*secret).*inbox\.added/);
  await app.startWorkers();
  await app.drain();
  expect(await stored('change_events')).not.toContain('secret');
  expect((await itemsOf(owner)).map(({ id }) => id).join()).not.toContain('secret');
  expect(await toldBy(() => send([owner], input))).toMatchObject([
    { userId: owner.id, targetId: actor.id, postId: post.id, spaceId: space.id, detail: 'APP' },
  ]);
});

test("a campaign's events wait in a lane of their own", async () => {
  const owner = await app.signUp();
  await app.pauseWorkers();
  await send([owner]);
  await send([owner, ...Array.from({ length: 999 }, (_, n) => `nobody-${n}`)]);
  expect(await app.sql('SELECT lane FROM outbox ORDER BY id')).toEqual([{ lane: 'graph' }, { lane: 'bulk' }]);
});

test("erasing an actor erases the data of their calls from others' inboxes", async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  await send([owner], { actor, data: { name: 'private' } });
  await send([owner], { data: { name: 'public' } });
  await actor.deleteAccount();
  await app.drain();
  expect(await itemsOf(owner)).toHaveLength(1);
  const rows = await app.sql(
    'SELECT data FROM inbox_app_actions WHERE user_id = $1 ORDER BY ring',
    owner.rowId,
  );
  expect(rows).toEqual([{ data: null }, { data: '{"name":"public"}' }]);
});

test('a call is remembered until a day after its item has expired', async () => {
  const owner = await app.signUp();
  for (const [clientId, days] of [
    ['kept', 0.5],
    ['old', 1.5],
  ]) {
    await send([owner], { clientId, kind: clientId });
    const values = [
      new Date(Date.now() - (app.config.INBOX_DAYS + days) * 86_400_000),
      owner.rowId,
      `%${clientId}%`,
    ];
    await app.sql('UPDATE inbox_items SET updated_at = $1 WHERE user_id = $2 AND key LIKE $3', ...values);
    await app.sql(
      'UPDATE inbox_app_actions SET created_at = $1 WHERE user_id = $2 AND key LIKE $3',
      ...values,
    );
  }
  expect(await itemsOf(owner)).toEqual([]);
  await app.sql(`DELETE FROM jobs WHERE name = 'expire-rows'`);
  await app.stopWorkers().then(() => app.startWorkers());
  const kept = () => app.sql('SELECT key FROM inbox_app_actions WHERE user_id = $1', owner.rowId);
  await expect.poll(kept).toEqual([{ key: expect.stringContaining('kept') }]);
});

test('only staff may notify', async () => {
  const user = await app.signUp();
  await expect(notify(user, [user])).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(notify(app.signedOut, [user])).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
});

test.each([
  ['subjects', 'BAD_USER_INPUT', Array(1001).fill('a')],
  ['subjects', 'BAD_USER_INPUT', ['a\0']],
  ['kind', 'BAD_USER_INPUT', 'Gift'],
  ['kind', 'BAD_USER_INPUT', 'k'.repeat(33)],
  ['clientId', 'BAD_USER_INPUT', ''],
  ['groupKey', 'BAD_USER_INPUT', ''],
  ['groupKey', 'BAD_USER_INPUT', 'k'.repeat(201)],
  ['data', 'BAD_USER_INPUT', { text: 'é'.repeat(1024) }],
  ['actorSubject', 'NOT_FOUND', 'nobody'],
  ['postId', 'NOT_FOUND', 'p1_1'],
  ['spaceId', 'NOT_FOUND', 'nothing'],
])('a bad %s is refused by its name, with %s', async (field, code, value) => {
  await expect(send(['someone'], { [field]: value })).rejects.toMatchObject({ code, field });
});
