import { DAY_MS } from '@fanline/platform';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { allPages } from '../support/client.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { emptyTables } from '../transfer/tables.ts';

const app = useApp();
// Everyone is offered the popular accounts, so each test starts with none.
beforeEach(() =>
  app
    .drain()
    .then(() => emptyTables(app))
    .then(() => {}),
);

const QUERY =
  'query ($first: Int, $after: String) { suggestions(first: $first, after: $after) { edges { mutualCount node { handle } } pageInfo { hasNextPage endCursor } } }';
const suggestionsOf = async (client) =>
  (await allPages(async (page) => (await client.ask(QUERY, page)).suggestions, 2)).edges.map(
    ({ node, mutualCount }) => [node.handle, mutualCount],
  );
const shared = async (client) => (await suggestionsOf(client)).filter(([, count]) => count > 0);

async function circle() {
  const [me, x, y, z, three, two, one] = await app.signUpAll('me', 'x', 'y', 'z', 'three', 'two', 'one');
  const follows = [
    [me, x],
    [me, y],
    [me, z],
    [x, three],
    [y, three],
    [z, three],
    [x, two],
    [y, two],
    [z, one],
    [x, me],
    [x, y],
  ];
  await Promise.all(follows.map(([fan, star]) => fan.follow(star)));
  await app.drain();
  return { me, x, y, z, three, two, one };
}

test('a newcomer gets popular accounts, and after a follow, its connections first', async () => {
  const { z, three, one } = await circle();
  const newcomer = await app.signUp('newcomer');
  expect((await suggestionsOf(newcomer))[0]).toEqual([three.handle, 0]);
  await newcomer.follow(z);
  expect((await suggestionsOf(newcomer)).slice(0, 2)).toEqual(
    expect.arrayContaining([
      [three.handle, 1],
      [one.handle, 1],
    ]),
  );
});

const REMOVALS = {
  followed: (me, other) => me.follow(other),
  requested: (me, other) => other.update({ isPrivate: true }).then(() => me.follow(other)),
  blocked: (me, other) => me.act('block', other),
  blocking: (me, other) => other.act('block', me),
  muted: (me, other) => me.act('mute', other),
  dismissed: (me, other) => me.act('dismissSuggestion', other),
  suspended: (_me, other) => app.staff.suspend(other),
  deleted: (_me, other) => other.deleteAccount(),
};

test.each(Object.keys(REMOVALS))(
  'most shared connections come first, and a %s account leaves at once',
  async (removal) => {
    const { me, three, two, one } = await circle();
    expect(await shared(me)).toEqual([
      [three.handle, 3],
      [two.handle, 2],
      [one.handle, 1],
    ]);
    await REMOVALS[removal](me, two);
    expect(await shared(me)).toEqual([
      [three.handle, 3],
      [one.handle, 1],
    ]);
    expect((await suggestionsOf(me)).flat()).not.toContain(two.handle);
  },
);

test('the batch goes on from its cursor and refreshes the recently active alone', async () => {
  const [before, active, idle] = [await circle(), await circle(), await circle()];
  for (const { me, x, y, one } of [before, active, idle]) {
    await shared(me);
    await Promise.all([x.follow(one), y.follow(one)]);
  }
  await app.drain();
  await app.sql(`UPDATE following_counts SET active_at = '2000-01-01' WHERE user_id = $1`, idle.me.rowId);
  await app.sql(`INSERT INTO jobs VALUES ('suggestions/pass', $1, now())`, String(before.me.rowId));
  await app.startWorkers({ SUGGESTIONS_EVERY_SECONDS: '3600' });
  await expect
    .poll(() => app.sql(`SELECT cursor FROM jobs WHERE name = 'suggestions/pass'`))
    .toEqual([{ cursor: null }]);
  const countOfOne = async ({ me, one }) => new Map(await shared(me)).get(one.handle);
  expect([await countOfOne(before), await countOfOne(active), await countOfOne(idle)]).toEqual([1, 3, 1]);
});

test('a popular account that the stored walk lacks still shows its shared connections', async () => {
  const { me, three } = await circle();
  await suggestionsOf(me);
  await app.sql(
    `UPDATE suggestions SET candidate_ids = '{}', mutual_counts = '{}' WHERE user_id = $1`,
    me.rowId,
  );
  expect(await shared(me)).toContainEqual([three.handle, 3]);
});

test('suggestions are read while an import holds the account', async () => {
  const { me, three } = await circle();
  await app.sql('UPDATE following_counts SET active_at = NULL WHERE user_id = $1', me.rowId);
  const holder = await app.pool.connect();
  onTestFinished(() => holder.release(true));
  await holder.query('BEGIN');
  await holder.query('SELECT FROM following_counts WHERE user_id = $1 FOR UPDATE', [me.rowId]);
  expect(await shared(me)).toContainEqual([three.handle, 3]);
  await holder.query('ROLLBACK');
});

test.runIf(CAN_COUNT_STATEMENTS)('the walk reads only the blocks that are about its candidates', async () => {
  const { me, three, two, one } = await circle();
  const others = Array.from({ length: 3000 }, (_, index) => `blocked_${index}`);
  await importRows(app.config, {
    blocks: [three.subject, ...others].map((target) => ({ user: me.subject, target })),
  });
  await app.drain();
  const statements = await statementsOf(async () =>
    expect(await shared(me)).toEqual([
      [two.handle, 2],
      [one.handle, 1],
    ]),
  );
  expect(Math.max(...statements.map(({ rows }) => rows))).toBeLessThan(1000);
});

const NOW = Date.now();

/** Follows such as `me x 3`, each with its age in days. */
const followsIn = (text) => text.split(', ').map((follow) => follow.split(' '));
const fansOf = (star, count, daysAgo) =>
  Array.from({ length: count }, (_, n) => `${star}${n} ${star} ${daysAgo}`).join(', ');

test.each([
  ['a later follow of a connection', 'me x 9, x winner 9, x loser 9.001'],
  ['a follow of a later connection', 'me x 1, me y 2, x winner 9, y loser 9'],
  [
    'an account that is being followed now',
    `me x 9, x loser 8, x winner 9, ${fansOf('winner', 5, 1)}, ${fansOf('loser', 20, 90)}`,
  ],
  ['a follow of a follower', `fan me 9, fan winner 9, ${fansOf('loser', 5, 1)}`],
  ['a follower of the reader', 'me x 9, x loser 1, winner me 5'],
  [
    'a follow of someone who follows the same account',
    `me x 9, peer x 9, peer winner 9, ${fansOf('loser', 5, 1)}`,
  ],
  [
    'for a newcomer, the popular account of the moment',
    `x me 9, ${fansOf('winner', 5, 1)}, ${fansOf('loser', 20, 90)}`,
  ],
])('%s comes first, straight after an import', async (_title, follows) => {
  const rows = followsIn(follows).map(([follower, followee, daysAgo]) => ({
    follower,
    followee,
    created_at: new Date(NOW - daysAgo * DAY_MS).toISOString(),
  }));
  await importRows(app.config, { follows: rows });
  const handles = (await suggestionsOf(await app.signIn('me'))).map(([handle]) => handle);
  expect(handles.filter((handle) => /^(winner|loser)$/.test(handle))).toEqual(['winner', 'loser']);
});

test.each(['suspended', 'limited', 'muted'])(
  '%s followers do not crowd out other suggestions',
  async (state) => {
    const bots = Array.from({ length: 45 }, (_, number) => `bot${number}`);
    await importRows(app.config, {
      follows: [
        ...followsIn(`me x, x friend, ${fansOf('star', 5, 0)}`),
        ...bots.map((bot) => [bot, 'me']),
      ].map(([follower, followee]) => ({ follower, followee })),
      ...(state === 'muted'
        ? { mutes: bots.map((target) => ({ user: 'me', target })) }
        : { users: bots.map((subject) => ({ subject, [state]: true })) }),
    });
    expect((await suggestionsOf(await app.signIn('me')))[0]).toEqual(['friend', 1]);
  },
);

test('a new follower is suggested at the next read, even to an account that follows nobody', async () => {
  const [me, first, second] = await app.signUpAll('me', 'first', 'second');
  await second.update({ isPrivate: true });
  for (const fan of [first, second]) {
    await fan.follow(me);
    await app.drain();
    expect((await suggestionsOf(me))[0]).toEqual([fan.handle, 0]);
  }
});

test("nobody's suggestions, counts or order change with whom private accounts follow", async () => {
  const { me, x, z, one } = await circle();
  const [shy, secret, newcomer, asker] = await app.signUpAll('shy', 'secret', 'newcomer', 'asker');
  await me.follow(shy);
  await shy.update({ isPrivate: true });
  await Promise.all([asker.follow(shy), asker.follow(z)]);
  // More than the latest followers that are read at first.
  const crowd = Array.from({ length: 70 }, (_, number) => `${shy.subject}_${number}`);
  await importRows(app.config, { users: crowd.map((subject) => ({ subject, is_private: true })) });
  const seenByAll = async () => {
    await app.drain();
    await app.sql('DELETE FROM suggestions');
    return Promise.all(
      [me, newcomer, asker].map(
        async (reader) => (await reader.ask(QUERY, { first: 100 })).suggestions.edges,
      ),
    );
  };
  const before = await seenByAll();
  const follows = [shy.subject, ...crowd].flatMap((follower) =>
    [secret, one, x].map(({ subject }) => ({ follower, followee: subject })),
  );
  await importRows(app.config, { follows });
  expect(await seenByAll()).toEqual(before);
});

test('an account that goes private stops counting at once', async () => {
  const { me, z, three, two } = await circle();
  expect(await shared(me)).toHaveLength(3);
  await z.update({ isPrivate: true });
  expect(Object.fromEntries(await shared(me))).toEqual({ [three.handle]: 2, [two.handle]: 2 });
});

test.each([
  ['that the previous release has written', `computed_at = '2020-01-01'`],
  ['that is over a day old', `computed_at = '2020-01-01', scored_at = '2020-01-01'`],
])('a stored walk %s is not used', async (_title, change) => {
  const { me, three } = await circle();
  await suggestionsOf(me);
  await app.sql(`UPDATE suggestions SET mutual_counts = '{9,9,9}', ${change} WHERE user_id = $1`, me.rowId);
  expect((await shared(me))[0]).toEqual([three.handle, 3]);
});
