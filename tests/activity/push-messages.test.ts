import { expect, test } from 'vitest';
import { inTurn, itemsOf, notify, setInbox, startReceiver } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { appFor } from './receivers.ts';

const app = useApp();

const MESSAGE = 'itemId kind data actorName actorCount spaceName text labels';
const NOTHING = { push: false, message: null };

/** What each `inbox.added` of the owner says now, oldest first. */
async function pushesTo(owner) {
  await app.drain();
  const { recentChangeEvents } = await app.staff.ask(
    `{ recentChangeEvents(first: 30, types: ["inbox.added"]) { edges { node { userId push message { ${MESSAGE} } } } } }`,
  );
  return recentChangeEvents.edges
    .flatMap(({ node: { userId, ...push } }) => (userId === owner.id ? push : []))
    .toReversed();
}

test("a message has the item's id, the actor's name and the post's text", async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  await actor.update({ displayName: 'An <actor>' });
  await actor.post(`Hello, @${owner.handle}`);
  const pushes = await pushesTo(owner);
  const [{ id: itemId }] = await itemsOf(owner);
  const about = { kind: null, data: null, spaceName: null, labels: [], text: `Hello, @${owner.handle}` };
  expect(pushes).toEqual([
    { push: true, message: { itemId, actorName: 'An <actor>', actorCount: 1, ...about } },
  ]);
});

test.each([
  ['deleted', ({ actor, post }) => actor.deletePost(post)],
  ['narrowed', ({ actor, post }) => actor.updatePost(post, { audience: 'ONLY_ME' })],
  ['by a muted account', ({ owner, actor }) => owner.act('mute', actor)],
  ['by a suspended account', ({ actor }) => app.staff.suspend(actor)],
  ['for a deleted account', ({ owner }) => owner.deleteAccount()],
])('a post that is %s by now gives no push and no text', async (_how, hide) => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  const post = await actor.post(`Hello, @${owner.handle}`);
  await app.drain();
  await hide({ owner, actor, post });
  expect(await pushesTo(owner)).toEqual([NOTHING]);
});

test('a type or a kind whose push is turned off gives a message and no push', async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  await setInbox(owner, { type: 'FOLLOWED', push: false }, { type: 'APP', kind: 'gift', push: false });
  await inTurn(
    app,
    () => actor.follow(owner),
    ...['gift', 'order'].map((kind) => () => notify(app.staff, [owner], { kind })),
  );
  expect(await pushesTo(owner)).toMatchObject([
    { push: false, message: { actorName: actor.handle } },
    { push: false, message: { kind: 'gift' } },
    { push: true, message: { kind: 'order' } },
  ]);
});

test('a post with a label gives the label and no text', async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  await actor.post(`It was the butler, @${owner.handle}`, { labels: ['spoiler'] });
  expect(await pushesTo(owner)).toMatchObject([{ push: true, message: { text: null, labels: ['spoiler'] } }]);
});

test.each([
  ['100 graphemes', 'e\u0301'.repeat(101), `${'e\u0301'.repeat(100)}…`],
  ['its end', 'e\u0301'.repeat(100), 'e\u0301'.repeat(100)],
  ['the last whole emoji that fits', '👩‍👩‍👧‍👦'.repeat(50), `${'👩‍👩‍👧‍👦'.repeat(36)}…`],
  ['an endless grapheme', `ab${'\u0301'.repeat(1000)}`, 'a…'],
])('a text stops at %s', async (_where, text, start) => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  await actor.post(text, { replyToId: (await owner.post('root')).id });
  expect(await pushesTo(owner)).toMatchObject([{ message: { text: start } }]);
});

test("a grouped item's message names the actor of its event, while the item still has that actor", async () => {
  const [owner, ...fans] = await app.signUpAll('owner', ...Array(14).fill('fan'));
  const post = await owner.post('liked');
  await inTurn(app, ...fans.map((fan) => () => fan.mark('react', post)));
  await fans[0].mark('unreact', post);
  await owner.act('mute', fans[1]);
  const pushes = await pushesTo(owner);
  const [{ id: itemId, actorCount }] = await itemsOf(owner);
  expect(pushes).toMatchObject([
    NOTHING,
    NOTHING,
    ...fans
      .slice(2)
      .map(({ handle }) => ({ push: true, message: { itemId, actorCount, actorName: handle } })),
  ]);
});

test("an APP item's message has its kind and data, and needs no actor", async () => {
  const owner = await app.signUp('owner');
  await notify(app.staff, [owner], { kind: 'order.sent', data: { order: 7 } });
  const message = { kind: 'order.sent', data: { order: 7 }, actorName: null, actorCount: 0, text: null };
  expect(await pushesTo(owner)).toMatchObject([{ push: true, message }]);
});

test("a grouped APP item's message has the data and the post of its own call, while those show", async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  const posts = [await actor.post('first'), await actor.post('second'), await actor.post('third')];
  for (const [number, post] of posts.entries())
    await notify(app.staff, [owner], { groupKey: 'gifts', data: { number }, actor, post }).then(() =>
      app.drain(),
    );
  await actor.deletePost(posts[1]);
  expect(await pushesTo(owner)).toMatchObject([
    { push: true, message: { data: { number: 0 }, text: 'first' } },
    NOTHING,
    { push: true, message: { data: { number: 2 }, text: 'third' } },
  ]);
});

test('an event that release 2 has logged has its message too', async () => {
  const [owner, actor] = await app.signUpAll('owner', 'actor');
  const post = await owner.post('root');
  await Promise.all([
    actor.follow(owner),
    actor.mark('react', post),
    actor.post('a', { replyToId: post.id }),
  ]);
  const pushes = await pushesTo(owner);
  expect(pushes.map(({ push }) => push)).toEqual([true, true, true]);
  await app.sql('UPDATE change_events SET item_key = NULL');
  expect(await pushesTo(owner)).toEqual(pushes);
});

test('a webhook that is sent again has no text that has been hidden since', async () => {
  const receiver = await startReceiver(({ data }) => (data.push ? 400 : 204));
  const [owner, actor] = await (await appFor(receiver)).signUpAll('owner', 'actor');
  const latest = () => receiver.requests.findLast(({ type }) => type === 'inbox.added')?.data;
  const post = await actor.post(`Hello, @${owner.handle}`);
  await expect.poll(latest).toMatchObject({ push: true, message: { text: `Hello, @${owner.handle}` } });
  await actor.deletePost(post);
  await expect.poll(latest).toMatchObject(NOTHING);
});
