import { beforeAll, expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { allPages, handles, USER_PAGE } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp({ HANDLES: 'wide' });

const QUERY = `query ($text: String!, $first: Int, $after: String) { findUsers(text: $text, first: $first, after: $after) { ${USER_PAGE} } }`;
const page = async (client, text, args) => (await client.ask(QUERY, { text, ...args })).findUsers;
const find = async (client, text, size = 2) =>
  handles(await allPages((args) => page(client, text, args), size));

const NAMES = {
  zoe: 'Zoë Ångström',
  'j.l': "Jean-Luc O'Hara (he: him)",
  soren: 'Søren  Łukasz Weiß',
  yamada: '山田太郎',
  minji: '김민지',
  ivan: 'Пётр 100%',
  tom_reed: 'T',
  mirabell: 'M',
  _ida_: 'IŞIK İnan',
  hana: '鈴木はな',
};

beforeAll(() =>
  importRows(app.config, {
    users: Object.entries(NAMES).map(([handle, display_name]) => ({ subject: handle, handle, display_name })),
  }).then(() => {}),
);

test.each([
  ['ANGST', 'zoe'],
  ['zoe\u0308 a', 'zoe'],
  ['@J.', 'j.l'],
  ['luc o’h', 'j.l'],
  ['hara', 'j.l'],
  ['he: h', 'j.l'],
  [' soren luk ', 'soren'],
  ['weiss', 'soren'],
  ['太郎', 'yamada'],
  ['김미', 'minji'],
  ['петр', 'ivan'],
  ['100%', 'ivan'],
  ['tom reed', 'tom_reed'],
  ['tom.r', 'tom_reed'],
  ['tomreed', 'tom_reed'],
  ['mira bell', 'mirabell'],
  ['jean luc', 'j.l'],
  ['ohara', 'j.l'],
  ['山田 太郎', 'yamada'],
  ['@_', '_ida_'],
  ['ida', '_ida_'],
  ['ışık inan', '_ida_'],
  ['민지', 'minji'],
  ['はな', 'hana'],
  ['tom bell', undefined],
  ['ngstr', undefined],
  ['%', undefined],
  ['z_e', undefined],
])('%j finds %s', async (text, handle) => {
  expect(await find(app.signedOut, text)).toEqual(handle ? [handle] : []);
});

test('a whole word comes before a longer word that starts with it', async () => {
  const [longer, whole] = [
    await app.signUp('x', { displayName: 'Vera Ott' }),
    await app.signUp('x', { displayName: 'Ver Ott' }),
  ];
  await app.drain();
  expect(await find(app.signedOut, 'ver')).toEqual([whole.handle, longer.handle]);
});

test('followed accounts come first, and each is listed once at any page size', async () => {
  const me = await app.signUp('me');
  const named = (handle, displayName) =>
    app.signUp('x').then((it) => it.update({ handle, displayName }).then(() => it));
  const [, , third, fourth, banned] = [
    await named('qa', 'Qb Qc:'),
    await named('p1', 'Qb'),
    await named('qd', 'Qe'),
    await named('p2', 'The Qf Qf'),
    await named('qg', 'Qg'),
  ];
  await Promise.all([me.follow(third), me.follow(fourth), me.follow(banned)]);
  await app.staff.suspend(banned);
  await app.drain();
  for (const size of [1, 2, 3, 20]) expect(await find(me, 'q', size)).toEqual(['qd', 'p2', 'qa', 'p1']);
  expect(await find(app.signedOut, 'q')).toEqual(['qa', 'p1', 'qd', 'p2']);
  const { endCursor } = (await page(me, 'q', { first: 1 })).pageInfo;
  await expect(page(me, 'zo', { after: endCursor })).rejects.toMatchObject({
    code: 'BAD_USER_INPUT',
    field: 'after',
  });
});

test('an old name stops matching at once, and a new one matches after the workers have run', async () => {
  const me = await app.signUp('me', { displayName: 'Before' });
  await app.drain();
  await app.pauseWorkers();
  await me.update({ displayName: 'Between' });
  expect(await find(me, 'before')).toEqual([]);
  expect((await app.cli(['audit'])).exitCode).toBe(0);
  await app.startWorkers();
  await app.drain();
  expect(await find(me, 'between')).toEqual([me.handle]);
  await importRows(app.config, { users: [{ subject: me.subject, display_name: 'After' }] });
  expect([await find(me, 'after'), (await app.cli(['audit'])).exitCode]).toEqual([[me.handle], 0]);
});

test('the audit mends the terms of accounts that were changed by hand', async () => {
  const [renamed, gone] = [await app.signUp(), await app.signUp('gone')];
  await app.drain();
  await app.sql(`UPDATE users SET display_name = 'Unheard' WHERE id = $1`, renamed.rowId);
  await app.sql(`UPDATE users SET deleted = true, handle = '', display_name = '' WHERE id = $1`, gone.rowId);
  expect((await app.cli(['audit', '--repair'])).stdout).toContain('Differences: 2');
  expect([await find(renamed, 'unheard'), (await app.cli(['audit'])).exitCode]).toEqual([
    [renamed.handle],
    0,
  ]);
});

test.runIf(CAN_COUNT_STATEMENTS)(
  'Postgres reads no more rows for 5,000 matches than the page and the follows need',
  async () => {
    const me = await app.signUp('me');
    await importRows(app.config, {
      users: Array.from({ length: 5000 }, (_, index) => ({
        subject: `common${index}`,
        display_name: 'Common Name',
      })),
      follows: [7, 4000].map((index) => ({ follower: me.subject, followee: `common${index}` })),
    });
    const deep = await page(me, 'common', { first: 100 });
    const statements = await statementsOf(async () => {
      expect(handles(await page(me, 'common', { first: 3 })).slice(0, 2)).toEqual(['common7', 'common4000']);
      await page(me, 'common', { first: 3, after: deep.pageInfo.endCursor });
    });
    const searches = statements.filter(({ text }) => text.includes('search_terms'));
    expect(searches).toHaveLength(3);
    for (const { text, values } of searches) {
      const plan = await app.platform.db.query({ text: `EXPLAIN (ANALYZE, BUFFERS) ${text}` }, ...values);
      const lines = plan.map((row) => row['QUERY PLAN']).join('\n');
      const rows = [...lines.matchAll(/actual .* rows=(\d+)|Removed by .*: (\d+)/g)].map((match) =>
        Number(match[1] ?? match[2]),
      );
      expect(Math.max(...rows), lines).toBeLessThan(10);
      expect(Number(/shared hit=(\d+)/.exec(lines)[1]), lines).toBeLessThan(15);
    }
  },
);
