import { expect, test } from 'vitest';
import { startApp, useApp } from '../support/app.ts';
import { folderWith, load } from './files.ts';
import { everyRow } from './tables.ts';

const app = useApp();
const LISTS = '{ userLists { name members { edges { node { handle } } } } }';
const listsOf = async (client) =>
  (await client.ask(LISTS)).userLists.map(({ name, members }) =>
    [name, ...members.edges.map(({ node }) => node.handle).toSorted()].join(' '),
  );

test('an export carries lists, empty ones too, and muted words, and imports once', async () => {
  const [from, to] = await Promise.all([startApp(), startApp()]);
  const [ann, bob, gone] = await from.signUpAll('ann', 'bob', 'gone');
  for (const [name, ...members] of [['NULL', bob, ann, gone], ['empty'], ['emptied', gone]])
    await ann.makeList(name, ...members);
  await Promise.all([
    gone.makeList('theirs', ann),
    gone.muteWord('theirs'),
    bob.post('tea'),
    bob.post('coffee'),
  ]);
  for (const word of [['Tea'], ['NULL'], ['#soon', '2999-01-01T00:00:00Z']]) await ann.muteWord(...word);
  await from.pauseWorkers().then(() => gone.deleteAccount());
  const folder = await folderWith();
  await from.cli(['export', folder]);
  expect((await to.cli(['import', 'all', folder])).stdout).toMatch(
    /muted_words: 3 imported\n[^]*lists: 2 imported, 3 lists created$/m,
  );

  const everything = `{ mutedWords { text until }
    userLists { id name members { edges { cursor node { id } } } feed { edges { cursor node { text } } } } }`;
  expect(await (await to.signIn(ann.subject)).ask(everything)).toEqual(await ann.ask(everything));
  const rows = await to.drain().then(() => everyRow(to));
  await to.cli(['import', 'all', folder]);
  expect(await everyRow(to)).toEqual(rows);
});

test("Mastodon's lists are one person's, and are refused without --as", async () => {
  const me = await app.signUp('me');
  await load(app, 'users', 'subject,handle\nwren@birds.example,wren\notter@river.example,otter');
  const file =
    'Birds,wren@birds.example\r\n"Wet, or not",otter@river.example\r\nBirds,otter@river.example\r\n';
  expect((await load(app, 'lists', file)).error).toContain('import it as lists with --as');
  expect((await load(app, 'lists', file, { as: me.subject })).tally).toMatchObject({
    imported: 3,
    'lists created': 2,
    'accounts created': 0,
  });
  expect(await listsOf(me)).toEqual(['Birds otter wren', 'Wet, or not otter']);
});

test.each([
  ['a bare column', 'tea\n#GameOfThrones\n# a note\n%off\nhello, big world\n'],
  ['a header', 'text,until\ntea,\n#GameOfThrones,\n%off,\n"hello, big world",\n'],
])('muted words in %s keep their signs and spaces, and shorten no stored mute', async (_form, file) => {
  const me = await app.signUp('me');
  await load(app, 'muted_words', file, { as: me.subject });
  await load(app, 'muted_words', 'text,until\ntea,2999-01-01', { as: me.subject });
  expect((await me.ask('{ mutedWords { text until } }')).mutedWords).toEqual(
    ['#GameOfThrones', '%off', 'hello, big world', 'tea'].map((text) => ({ text, until: null })),
  );
});

test('a deleted account comes back neither as an owner nor as a member', async () => {
  const [me, gone] = await app.signUpAll('me', 'gone');
  await gone.deleteAccount();
  const file = `user,list,member\n${me.subject},a,${gone.subject}\n${gone.subject},b,${me.subject}`;
  const { printed } = await load(app, 'lists', file, { skipInvalid: true });
  expect([printed, await listsOf(me)]).toEqual([Array(2).fill(expect.stringContaining('was deleted')), []]);
});

test("a list's name keeps its signs and spaces", async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  await load(app, 'lists', `#tech,${other.subject}\n#1 pals,${other.subject}`, { as: me.subject });
  await load(app, 'lists', 'Close pals\nWork folk', { as: me.subject });
  expect(await listsOf(me)).toEqual([
    `#tech ${other.handle}`,
    `#1 pals ${other.handle}`,
    'Close pals',
    'Work folk',
  ]);
});

test('rows past a limit, and bad names and words, are reported by line', async () => {
  const me = await app.signUp('me');
  await Promise.all([me.makeList('old', me), me.muteWord('old')]);
  const many = (count, row) => Array.from({ length: count }, (_, n) => row(n));
  const printedBy = async (kind, lines) =>
    (await load(app, kind, lines.join('\n'), { as: me.subject, skipInvalid: true })).printed.filter((line) =>
      line.startsWith('line'),
    );

  expect(
    await printedBy('lists', [
      'list;member',
      ';x',
      ...many(500, (n) => `old;m${n}`),
      ...many(50, (n) => `new ${n};`),
    ]),
  ).toEqual([
    'line 2: list must have a visible character',
    'line 552: the account would have more than 50 lists',
    'line 502: the list would have more than 500 members',
  ]);
  expect(
    await printedBy('muted_words', [
      'Keyword,Expires',
      'OLD,',
      'over,2020-01-01',
      `${'a'.repeat(101)},`,
      ...many(100, (n) => `word ${n},`),
    ]),
  ).toEqual([
    'line 4: text is longer than 100 characters',
    'line 104: the account would have more than 100 muted words',
  ]);
  const { userLists, mutedWords } = await me.ask('{ userLists { id } mutedWords { text } }');
  expect([userLists.length, mutedWords.length]).toEqual([50, 100]);
});
