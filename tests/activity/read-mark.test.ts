import { expect, test } from 'vitest';
import { headOf, inTurn, itemsOf, markRead, putIntoOutbox, unreadOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';

const app = useApp();

test('a read mark leaves unread an item that happened before the read and was stored after it', async () => {
  const [me, early, late] = await app.signUpAll('me', 'early', 'late');
  await app.pauseWorkers();
  await early.post(`@${me.handle}`);
  const [held] = await app.sql('DELETE FROM outbox RETURNING *');
  await inTurn(app, () => late.follow(me).then(() => app.startWorkers()));
  const head = await headOf(me);
  await inTurn(app, () => putIntoOutbox(app, [held]));
  expect(await markRead(me, head)).toBe(1);
  expect(await itemsOf(me)).toMatchObject([
    { type: 'FOLLOWED', isUnread: false },
    { type: 'MENTIONED', isUnread: true },
  ]);
});

test('a read mark gives way to a new actor, never moves back, and covers only the types that were asked for', async () => {
  const [me, a, b] = await app.signUpAll('me', 'a', 'b');
  const empty = await headOf(me);
  await inTurn(
    app,
    () => a.follow(me),
    () => a.post(`@${me.handle}`),
  );
  expect(await markRead(me, await headOf(me, 'types: [MENTIONED]'))).toBe(1);
  const head = await headOf(me);
  expect([await markRead(me, head), await markRead(me, empty)]).toEqual([0, 0]);
  await inTurn(app, () => b.follow(me));
  expect(await markRead(me, head)).toBe(1);
  for (const cursor of ['nonsense', await headOf(a)])
    await expect(markRead(me, cursor)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'upTo' });
});

test('the count goes up to 100', async () => {
  const [me, author] = await app.signUpAll('me', 'author');
  await inTurn(app, () => author.postMany(`@${me.handle}`, 103));
  expect([await unreadOf(me), (await itemsOf(me, '', 50)).length]).toEqual([100, 103]);
});
