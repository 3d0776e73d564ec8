// Deleting an account and signing up again with the same subject.
import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { readLog } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';

const app = useApp();

let handles = 0;
const FIELDS = 'id isSuspended';
const SIGN_UPS = {
  createAccount: async (_own, client) =>
    (
      await client.ask(
        `mutation { createAccount(input: { handle: "again_${++handles}" }) { user { ${FIELDS} } } }`,
      )
    ).createAccount.user,
  upsertAccounts: async (own, { subject }) =>
    (
      await own.staff.ask(
        `mutation { upsertAccounts(accounts: { subject: "${subject}" }) { users { ${FIELDS} } } }`,
      )
    ).upsertAccounts.users[0],
};
const comeBack = async (client, way = 'createAccount', own = app) =>
  Object.assign(client, await SIGN_UPS[way](own, client));
const blockedBy = async (client) =>
  (await client.edges('blockedUsers LIST()', 'node { id }')).map(({ node }) => node.id);

test.each(Object.keys(SIGN_UPS))(
  'through %s, a person is still suspended and blocked, before any background work',
  async (way) => {
    const [pest, victim] = await app.signUpAll('pest', 'victim');
    const post = await victim.post('hello');
    await victim.act('block', pest);
    await app.staff.suspend(pest);
    await app.pauseWorkers();
    await pest.deleteAccount();
    expect((await comeBack(pest, way)).isSuspended).toBe(true);
    await expect(pest.post('back')).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await app.staff.suspend(pest, false);
    await expect(pest.reply(post, 'back')).rejects.toMatchObject({ code: 'NOT_FOUND' });

    await app.startWorkers().then(() => app.drain());
    expect(await blockedBy(victim)).toEqual([pest.id]);
    const { events } = await readLog(app);
    expect(
      events
        .filter((it) => it.userId === pest.id || it.targetId === pest.id)
        .map(({ type }) => type)
        .toSorted(),
    ).toEqual([
      'account.created',
      'account.restored',
      'account.suspended',
      'block.started',
      'decision.created',
      'decision.created',
      'inbox.added',
      'inbox.added',
    ]);
    await victim.act('unblock', pest);
    expect(await pest.viewPost(post)).toEqual({ text: 'hello' });
    expect(await differencesIn(app)).toEqual([]);
  },
);

test('a block outlasts several deletions, and one that was lifted does not come back', async () => {
  const [pest, firm, mild, gone] = await app.signUpAll('pest', 'firm', 'mild', 'gone');
  for (const blocker of [firm, mild, gone]) await blocker.act('block', pest);
  await app.staff.erase(pest);
  await gone.deleteAccount();
  await app.drain();
  await mild.act('unblock', await comeBack(pest));
  expect(
    await app.sql('SELECT FROM relationships WHERE user_id = $1 AND blocked_at IS NOT NULL', gone.rowId),
  ).toEqual([]);
  await pest.deleteAccount();
  expect((await comeBack(pest)).isSuspended).toBe(false);
  expect([await blockedBy(firm), await blockedBy(mild)]).toEqual([[pest.id], []]);
});

test('after 90 days the blocks are forgotten, and the suspension is not', async () => {
  const [pest, victim] = await app.signUpAll('pest', 'victim');
  await victim.act('block', pest);
  await app.staff.suspend(pest);
  await pest.deleteAccount();
  const [{ kept_until: keptUntil }] = await app.sql(
    'SELECT kept_until FROM kept_blocks WHERE blocker_id = $1',
    victim.rowId,
  );
  expect((keptUntil - Date.now()) / 86_400_000).toBeCloseTo(90, 1);
  await app.sql('UPDATE kept_blocks SET kept_until = $2 WHERE blocker_id = $1', victim.rowId, new Date(0));
  expect((await comeBack(pest)).isSuspended).toBe(true);
  await app.staff.suspend(pest, false);
  expect(await blockedBy(victim)).toEqual([]);
});

test('an account that a sync deletes is remembered in the same way', async () => {
  const own = await startApp();
  const [pest, victim] = await own.signUpAll('pest', 'victim');
  await victim.act('block', pest);
  await own.staff.suspend(pest);
  expect(
    await own.cli(['import', 'users', '-', '--sync', '--force'], { input: `subject\n${victim.subject}` }),
  ).toMatchObject({ exitCode: 0 });
  expect((await comeBack(pest, 'createAccount', own)).isSuspended).toBe(true);
  await own.staff.suspend(pest, false);
  expect(await blockedBy(victim)).toEqual([pest.id]);
});

test("what stays of a subject cannot be worked out without the database's key", async () => {
  const own = await startApp();
  const digestAfterErasure = async () => {
    await own.staff.erase(await comeBack(await own.signIn('ann@example.com'), 'createAccount', own));
    return (await own.sql('DELETE FROM withheld_subjects RETURNING digest'))[0].digest;
  };
  const first = await digestAfterErasure();
  expect(['hex', 'base64'].map((form) => hash('sha256', 'ann@example.com', form))).not.toContain(first);
  await own.sql(`UPDATE secret_keys SET key = sha256(key) WHERE name = 'subjects'`);
  expect(await digestAfterErasure()).not.toBe(first);
});
