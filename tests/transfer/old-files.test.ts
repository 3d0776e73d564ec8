// A file may be older than the stored rows. Without --sync, it must not show what people have hidden since.
import { beforeEach, describe, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { load } from './files.ts';
import { emptyTables, pairs } from './tables.ts';

const app = useApp();
beforeEach(async () => {
  await app.drain();
  await emptyTables(app);
});

const ASKED = 'follower,followee,state\nfan,shy,requested';

describe('a users file that calls every account public and not suspended', () => {
  const input = 'subject,is_private,suspended\nshy,false,false\nrude,false,false\nfan,false,false';
  const run = async (...flags) => (await app.cli(['import', 'users', '-', ...flags], { input })).stdout;
  const hidden = () => app.sql('SELECT subject FROM users WHERE is_private OR suspended ORDER BY 1');
  beforeEach(async () => {
    await load(app, 'users', 'subject,is_private,suspended\nshy,true,false\nrude,false,true');
    await load(app, 'follows', ASKED);
  });

  test('opens no account and lifts no suspension, and counts what it left', async () => {
    expect(await run()).toContain('1 left private, 1 left suspended');
    await app.drain();
    expect([await hidden(), await pairs(app, 'state = 1')]).toEqual([
      [{ subject: 'rude' }, { subject: 'shy' }],
      ['fan>shy'],
    ]);
  });

  test('does both under --sync, whose difference names each', async () => {
    expect(await run('--sync', '--dry-run')).toMatch(
      /make public "shy"\n.*accept the request "fan" "shy"\n.*lift the suspension of "rude"/,
    );
    expect(await run('--sync')).toContain('1 made public, 1 request accepted, 1 suspension lifted');
    expect(await hidden()).toEqual([]);
  });
});

test('a follow that has ended comes back only under --sync', async () => {
  await load(app, 'follows', 'follower,followee\nfan,star');
  const [fan, star] = await Promise.all(['fan', 'star'].map((subject) => app.signInExisting(subject)));
  await fan.act('unfollow', star);
  const { tally } = await load(app, 'follows', 'follower,followee\nfan,star');
  expect([tally['ended here and not brought back'], await pairs(app)]).toEqual([1, []]);
  await load(app, 'follows', 'follower,followee\nfan,star', { sync: true });
  expect(await pairs(app)).toEqual(['fan>star']);
});

test('a repost that has been taken back is not made again without --sync', async () => {
  const [fan, star] = await app.signUpAll('fan', 'star');
  const post = await star.post('hello');
  const file = `user,post\n${fan.subject},${post.id}`;
  await load(app, 'reposts', file);
  await fan.mark('undoRepost', post);
  expect((await load(app, 'reposts', file)).tally).toMatchObject({
    imported: 0,
    'ended here and not brought back': 1,
  });
  expect((await load(app, 'reposts', file, { sync: true })).tally).toMatchObject({ imported: 1 });
});

test('an account that was only muted can be followed by a file', async () => {
  const [fan, star] = await app.signUpAll('fan', 'star');
  await fan.act('mute', star);
  await app.drain();
  await app.cli(['audit', '--repair']);
  const { tally } = await load(app, 'follows', `follower,followee\n${fan.subject},${star.subject}`);
  expect(tally).toMatchObject({ imported: 1 });
});

test('a waiting request is not accepted without --sync', async () => {
  await load(app, 'users', 'subject,is_private\nshy,true');
  await load(app, 'follows', ASKED);
  const { tally } = await load(app, 'follows', 'follower,followee\nfan,shy');
  expect([tally['requests left waiting'], await pairs(app, 'state = 1')]).toEqual([1, ['fan>shy']]);
});

test.for([
  ['', '2020-01-01', ''],
  ['2999-01-01', '2998-01-01', '2999-01-01'],
  ['2998-01-01', '2999-01-01', '2999-01-01'],
])('a mute until %j, given again until %j, ends at the later time', async ([first, second, end]) => {
  for (const until of [first, second]) await load(app, 'mutes', `user,target,until\nann,bob,${until}`);
  expect(await app.sql('SELECT muted_until FROM relationships')).toEqual([
    { muted_until: end ? new Date(end) : null },
  ]);
});

test('a close friend who has been removed comes back only under --sync', async () => {
  await load(app, 'follows', 'follower,followee\nbob,ann');
  const file = 'user,target\nann,bob';
  await load(app, 'close_friends', file);
  const [ann, bob] = await Promise.all(['ann', 'bob'].map((subject) => app.signInExisting(subject)));
  await ann.setCloseFriend(bob, false);
  expect((await load(app, 'close_friends', file)).tally).toMatchObject({
    imported: 0,
    'ended here and not brought back': 1,
  });
  expect((await load(app, 'close_friends', file, { sync: true })).tally).toMatchObject({ imported: 1 });
});
