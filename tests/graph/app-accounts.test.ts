import { describe, expect, test } from 'vitest';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { folderWith } from '../transfer/files.ts';

const app = useApp({ HANDLES: 'wide' });

const UPSERT = `mutation ($accounts: [UpsertAccountInput!]!) {
  upsertAccounts(accounts: $accounts) { users { id subject handle displayName bio isPrivate data } } }`;
const upsert = async (...accounts) => (await app.staff.ask(UPSERT, { accounts })).upsertAccounts.users;
const bySubject = async (client, ...subjects) =>
  (
    await client.ask('query ($subjects: [String!]!) { usersBySubject(subjects: $subjects) { subject } }', {
      subjects,
    })
  ).usersBySubject;
const nested = (levels) => (levels === 0 ? 1 : { a: nested(levels - 1) });

describe('data', () => {
  const AWKWARD = {
    '': null,
    list: [1.5, -2e-7, 6.02e23, true, [{}]],
    text: 'a\0\uD800"\\🦉',
    __typename: 'Post',
    deep: nested(15),
  };

  test('comes back as sent, to others too, and through an export', async () => {
    const me = await app.signUp('wide.ünï', { data: AWKWARD });
    await me.post('hello');
    expect(await app.signedOut.view(me, 'data')).toEqual({ data: AWKWARD });
    expect(
      (await me.ask('{ feed { edges { node { author { data } } } } }')).feed.edges[0].node.author.data,
    ).toEqual(AWKWARD);
    const [folder, other] = [await folderWith(), await startApp()];
    await exportAll(app.config, folder);
    expect(await other.cli(['import', 'all', folder])).toMatchObject({ exitCode: 0, stderr: '' });
    expect(await other.signedOut.view(me, 'handle data')).toEqual({ handle: me.handle, data: AWKWARD });
  });

  test('is replaced whole, kept if left out, cleared by null, and erased with the account', async () => {
    const me = await app.signUp('me', { data: { a: 1 } });
    const literal =
      'mutation ($n: Int) { updateAccount(input: { data: { b: [$n, "x", { c: 1.5 }] } }) { user { data } } }';
    const data = { b: [2, 'x', { c: 1.5 }] };
    expect((await me.ask(literal, { n: 2 })).updateAccount.user).toEqual({ data });
    await me.update({ bio: 'new' });
    expect(await me.view(me, 'data')).toEqual({ data });
    await me.update({ data: null });
    expect(await me.view(me, 'data')).toEqual({ data: null });
    await me.update({ data: { x: 'x'.repeat(8184) } });
    await me.deleteAccount();
    expect(await app.sql('SELECT data FROM users WHERE id = $1', me.rowId)).toEqual([{ data: null }]);
  });

  test.each([
    ['a list', [1]],
    ['a string', '{}'],
    ['17 levels', nested(17)],
    ['8,193 bytes', { x: `${'é'.repeat(4092)}x` }],
    ['30 digits', { n: Number('1234567890'.repeat(3)) }],
    ['a 64-bit id as a number', { id: 2 ** 60 }],
  ])('refuses %s', async (_title, data) => {
    await expect(app.signUp('me', { data })).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'data' });
  });
});

describe('upsertAccounts', () => {
  test('creates and updates by subject, in the order given, and a repeat changes nothing', async () => {
    const known = await app.signUp('known', { bio: 'kept' });
    const batch = [
      { subject: 'z@example.com', displayName: null, isPrivate: true },
      { subject: known.subject, handle: null, displayName: 'Known', data: { plan: 'pro' } },
    ];
    const users = await upsert(...batch);
    expect(users).toMatchObject([
      { subject: 'z@example.com', handle: expect.stringMatching(/^user_[\da-f]+$/), isPrivate: true },
      { id: known.id, handle: known.handle, displayName: 'Known', bio: 'kept', data: { plan: 'pro' } },
    ]);
    await app.drain();
    await app.pauseWorkers();
    expect([await upsert(...batch), await app.sql('SELECT FROM outbox')]).toEqual([users, []]);
  });

  test.each([
    ['BAD_USER_INPUT', 'accounts.1.bio', { subject: 'second', bio: 'x'.repeat(501) }],
    ['BAD_USER_INPUT', 'accounts.1.subject', { subject: 'first' }],
    ['BAD_USER_INPUT', 'accounts.1.subject', { subject: '' }],
    ['CONFLICT', 'accounts.1.handle', { subject: 'second', handle: 'FIRST' }],
  ])('writes nothing when one is refused with %s at %s', async (code, field, second) => {
    await expect(upsert({ subject: 'first', handle: 'first' }, second)).rejects.toMatchObject({
      code,
      field,
    });
    expect(await bySubject(app.staff, 'first', 'second')).toEqual([null, null]);
  });

  test('lets accounts trade handles, and accepts the requests of one that goes public', async () => {
    const [ann, bob] = [await app.signUp('ann', { isPrivate: true }), await app.signUp('bob')];
    await bob.follow(ann);
    await upsert(
      { subject: ann.subject, handle: bob.handle, isPrivate: false },
      { subject: bob.subject, handle: ann.handle },
    );
    await app.drain();
    expect(await bob.ask(`{ user(handle: "${bob.handle}") { id relationship { following } } }`)).toEqual({
      user: { id: ann.id, relationship: { following: true } },
    });
  });

  test('takes 100, also from two callers at once in opposite orders, and is for staff', async () => {
    const batch = Array.from({ length: 100 }, (_, index) => ({
      subject: `many${index}`,
      handle: `many${index}`,
    }));
    const [forwards, backwards] = await Promise.all([upsert(...batch), upsert(...batch.toReversed())]);
    expect(forwards).toEqual(backwards.toReversed());
    await expect(upsert(...batch, { subject: 'more' })).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      field: 'accounts',
    });
    await expect((await app.signUp()).ask(UPSERT, { accounts: [] })).rejects.toMatchObject({
      code: 'FORBIDDEN',
    });
  });
});

test('subjects are for staff, unless PUBLIC_SUBJECTS is on, and never name a hidden account', async () => {
  const me = await app.signUp();
  expect(await bySubject(app.staff, 'nobody', me.subject, 'a\0', me.subject)).toEqual([
    null,
    { subject: me.subject },
    null,
    { subject: me.subject },
  ]);
  await expect(bySubject(me, me.subject)).rejects.toMatchObject({ code: 'FORBIDDEN' });

  const open = await startApp({ PUBLIC_SUBJECTS: 'on' }, { workers: false });
  const [ann, banned] = await open.signUpAll('ann', 'banned');
  await open.staff.suspend(banned);
  expect(await bySubject(open.signedOut, banned.subject, ann.subject)).toEqual([
    null,
    { subject: ann.subject },
  ]);
  expect(await ann.ask(`mutation { block(userId: "${banned.id}") { user { subject } } }`)).toEqual({
    block: { user: { subject: null } },
  });
  await expect(bySubject(ann, ...Array(101).fill('a'))).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    field: 'subjects',
  });
});

test('nodes answers in the order asked, hides what node hides, and is priced by its ids', async () => {
  const [me, shy] = [await app.signUp('me'), await app.signUp('shy', { isPrivate: true })];
  const [mine, hidden] = [await me.post('mine'), await shy.post('hidden')];
  const ask = (ids, onUser = 'handle') =>
    me.ask(`query ($ids: [ID!]!) { nodes(ids: $ids) { ... on Post { text } ... on User { ${onUser} } } }`, {
      ids,
    });
  expect(await ask([shy.id, hidden.id, 'nonsense', mine.id])).toEqual({
    nodes: [{ handle: shy.handle }, null, null, { text: 'mine' }],
  });
  await expect(ask(Array(101).fill(me.id))).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'ids' });
  const followers = 'followers(first: 100) { edges { node { id } } }';
  await ask([me.id], followers);
  await expect(ask(Array(100).fill(me.id), followers)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test("the service key deletes a suspended account in its owner's name", async () => {
  const banned = await app.signUp();
  await app.staff.suspend(banned);
  await new Client(app.url, { ...app.staff.headers, 'fanline-subject': banned.subject }).deleteAccount();
  expect(await bySubject(app.staff, banned.subject)).toEqual([null]);
});

test('mutedUntil is the end of a mute that has one and is not over', async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  const mute = async (until) => {
    const query = `mutation ($until: DateTime) { mute(userId: "${other.id}", until: $until) { user { relationship { mutedUntil } } } }`;
    return (await me.ask(query, { until })).mute.user.relationship.mutedUntil;
  };
  const later = '2099-01-01T00:00:00.000Z';
  expect([await mute(later), await mute(null), await mute('2020-01-01T00:00:00Z')]).toEqual([
    later,
    null,
    null,
  ]);
});
