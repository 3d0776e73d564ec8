import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { ofList } from '../support/client.ts';
import { load } from '../transfer/files.ts';

const app = useApp();
const feedOf = (owner, list, args, first) => owner.entries(ofList(list, 'feed', args), first);
const rename = (client, list, name) =>
  client.ask(`mutation { renameUserList(id: "${list.id}", name: "${name}") { list { name } } }`);
const remove = (client, list) => client.ask(`mutation { deleteUserList(id: "${list.id}") { deletedId } }`);

test('of a muted, a blocking and an unfollowed private member, a list shows only the muted one', async () => {
  const [me, muted, blocker] = await app.signUpAll('me', 'muted', 'blocker');
  const shy = await app.signUp('shy', { isPrivate: true });
  await Promise.all([me.act('mute', muted), blocker.act('block', me)]);
  const list = await me.makeList('three', muted, blocker, shy);
  await Promise.all([me.post('own'), muted.post('muted'), blocker.post('blocker'), shy.post('shy')]);
  await muted.post('for followers', { audience: 'FOLLOWERS' });
  expect(await feedOf(me, list)).toEqual(['muted']);
  await me.follow(shy).then(() => shy.act('acceptFollowRequest', me));
  await me.onList('removeFromUserList', list, muted);
  expect(await feedOf(me, list)).toEqual(['shy']);
});

test("a list has its members' reposts with no echo, and none of a muted outsider's posts", async () => {
  const [me, a, b, outsider, muted] = await app.signUpAll('me', 'a', 'b', 'outsider', 'muted');
  const list = await me.makeList('two', a, b);
  await me.act('mute', muted);
  const posts = [await outsider.post('outside'), await muted.post('muted'), await a.post('inside')];
  for (const reposter of [me, a, b]) for (const post of posts) await reposter.mark('repost', post);
  await app.drain();
  expect(await feedOf(me, list, '', 1)).toEqual([`outside via ${a.handle}`, 'inside']);
  expect(await feedOf(me, list, 'reposts: false')).toEqual(['inside']);
  const page = async (after) =>
    (
      await me.ask(
        `query ($after: String) { userList(id: "${list.id}") { feed(first: 1, after: $after) { headCursor } } }`,
        { after },
      )
    ).userList.feed;
  const top = await page();
  expect(await page(top.headCursor)).toEqual(top);
});

test("pages are full back to the first post, behind more of a hidden member's posts than the budget allows", async () => {
  const posts = (author, count, start) =>
    Array.from({ length: count }, (_, n) => `${author},${start + n},${author} ${n}`);
  await load(app, 'users', 'subject,is_private\nloud,true\nquiet,false');
  await load(
    app,
    'posts',
    ['author,created_at,text', ...posts('quiet', 5, 1.6e9), ...posts('loud', 21_000, 1.7e9)].join('\n'),
  );
  const me = await app.signUp('me');
  const list = await me.makeList('two', await app.signInExisting('loud'), await app.signInExisting('quiet'));
  expect(await feedOf(me, list, '', 2)).toEqual([4, 3, 2, 1, 0].map((n) => `quiet ${n}`));
});

test("a list is its owner's alone, staff and members included", async () => {
  const [me, member] = await app.signUpAll('me', 'member');
  const list = await me.makeList('secret', member);
  const moderator = await app.signIn(member.subject, { admin: true });
  for (const other of [member, moderator]) {
    expect(await other.ask(`{ userList(id: "${list.id}") { name } userLists { name } }`)).toEqual({
      userList: null,
      userLists: [],
    });
    for (const change of [
      () => rename(other, list, 'mine'),
      () => remove(other, list),
      () => other.onList('addToUserList', list, me),
      () => other.onList('removeFromUserList', list, member),
    ])
      await expect(change()).rejects.toMatchObject({ code: 'NOT_FOUND' });
  }
  expect(await me.people(ofList(list, 'members'))).toEqual([member.handle]);
});

test('each change may be sent twice, and a name is checked', async () => {
  const [me, member] = await app.signUpAll('me', 'member');
  const [first, second] = [await me.makeList('first', member, member), await me.makeList('second')];
  expect(await me.makeList(' first ')).toEqual(first);
  await expect(rename(me, second, 'first')).rejects.toMatchObject({ code: 'CONFLICT', field: 'name' });
  for (const name of [' ', 'a\nb', 'a'.repeat(101)])
    await expect(me.makeList(name)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'name' });
  await expect(me.onList('addToUserList', first, { id: 'u1' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  for (let time = 0; time < 2; time++) {
    await rename(me, second, 'renamed');
    expect(await remove(me, first)).toEqual({ deleteUserList: { deletedId: first.id } });
  }
  expect(await me.ask('{ userLists { name } }')).toEqual({ userLists: [{ name: 'renamed' }] });
  expect(await app.sql('SELECT FROM list_members WHERE user_id = $1', me.rowId)).toEqual([]);
});

test('racing changes stop at 50 lists and 500 members, and a deleted member frees its place', async () => {
  const [me, ...more] = await app.signUpAll('me', 'a', 'b', 'c');
  const refusals = async (changes) =>
    (await Promise.allSettled(changes)).flatMap(({ reason }) => reason?.code ?? []);
  await load(
    app,
    'lists',
    ['list,member', ...Array.from({ length: 499 }, (_, n) => `big,member${n}`)].join('\n'),
    { as: me.subject },
  );
  expect(await refusals(Array.from({ length: 52 }, (_, n) => me.makeList(`list ${n}`)))).toEqual(
    Array(3).fill('LIMIT_EXCEEDED'),
  );

  const list = await me.makeList('big');
  const addAll = () => refusals(more.map((member) => me.onList('addToUserList', list, member)));
  expect(await addAll()).toEqual(Array(2).fill('LIMIT_EXCEEDED'));
  await (await app.signInExisting('member7')).deleteAccount();
  expect(await addAll()).toEqual(['LIMIT_EXCEEDED']);
  expect(new Set(await me.people(ofList(list, 'members'), 100)).size).toBe(500);
});
