import { expect, test } from 'vitest';
import { eventsOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { readerFollowing } from '../support/cast.ts';
import { jsonLines, load } from '../transfer/files.ts';

const app = useApp();

const USUAL = { showsReposts: true, notifiesOfPosts: false };
const CHOSEN = { showsReposts: false, notifiesOfPosts: true };

const choicesOf = async (client, other) =>
  (await client.view(other, 'relationship { showsReposts notifiesOfPosts }')).relationship;
const bellsOn = (author) => app.sql('SELECT follower_id FROM bells WHERE user_id = $1', author.rowId);

test('a choice that is left out stays as it is, and following again changes neither', async () => {
  const [fan, author] = await readerFollowing(app, 'author');
  expect(await choicesOf(fan, author)).toEqual(USUAL);
  expect(await fan.updateFollow(author, { showsReposts: false })).toEqual({ ...USUAL, showsReposts: false });
  for (const choices of [{ notifiesOfPosts: true }, CHOSEN, { showsReposts: null }, {}])
    expect(await fan.updateFollow(author, choices)).toEqual(CHOSEN);
  await fan.follow(author);
  expect(await choicesOf(fan, author)).toEqual(CHOSEN);
  expect(await fan.updateFollow(author, USUAL)).toEqual(USUAL);
});

test('only a follower has choices', async () => {
  const [fan, stranger] = await app.signUpAll('fan', 'stranger');
  const shy = await app.signUp('shy', { isPrivate: true });
  await fan.follow(shy);
  for (const [other, code] of [
    [stranger, 'FORBIDDEN'],
    [shy, 'FORBIDDEN'],
    [fan, 'BAD_USER_INPUT'],
    [{ id: 'u1' }, 'NOT_FOUND'],
  ])
    await expect(fan.updateFollow(other, CHOSEN)).rejects.toMatchObject({ code });
});

test('neither the followed account nor the event log is told of a choice', async () => {
  const [fan, author] = await readerFollowing(app, 'author');
  await author.follow(fan);
  expect(await eventsOf(app, () => fan.updateFollow(author, CHOSEN))).toEqual([]);
  expect(await choicesOf(author, fan)).toEqual(USUAL);
});

const importBlock = (user, target) => load(app, 'blocks', `user,target\n${user.subject},${target.subject}`);

test.each([
  ['an unfollow', (fan, author) => fan.act('unfollow', author)],
  ['a removal', (fan, author) => author.act('removeFollower', fan)],
  ['a block by the follower', (fan, author) => fan.act('block', author)],
  ['a block of the follower', (fan, author) => author.act('block', fan)],
  ['an imported block by the follower', importBlock],
  ['an imported block of the follower', (fan, author) => importBlock(author, fan)],
  [
    'a sync',
    (fan) => load(app, 'follows', 'followee\nanother', { as: fan.subject, sync: true, force: true }),
  ],
])('%s ends both choices', async (_way, end) => {
  const [fan, author] = await readerFollowing(app, 'author');
  await fan.updateFollow(author, CHOSEN);
  await end(fan, author);
  expect(await bellsOn(author)).toEqual([]);
  await Promise.all([fan.act('unblock', author), author.act('unblock', fan)]);
  await fan.follow(author);
  expect(await choicesOf(fan, author)).toEqual(USUAL);
});

test('erasing a follower removes their bell', async () => {
  const [fan, author] = await readerFollowing(app, 'author');
  await fan.updateFollow(author, CHOSEN);
  await fan.deleteAccount();
  await app.drain();
  expect(await bellsOn(author)).toEqual([]);
});

test("an import sets a new follow's choices, and only a sync changes those of a stored one", async () => {
  const [fan, author] = await app.signUpAll('fan', 'author');
  const own = (cells, options) =>
    load(app, 'follows', `Account address,Show boosts,Notify on new posts\n${author.subject},${cells}`, {
      as: fan.subject,
      ...options,
    });
  const sinceOf = () => app.sql('SELECT since FROM relationships WHERE user_id = $1', fan.rowId);
  await own('false,true');
  const since = await sinceOf();
  await own('true,false');
  await own(',', { sync: true });
  expect([await choicesOf(fan, author), await bellsOn(author)]).toEqual([CHOSEN, [expect.anything()]]);
  expect((await own('true,false', { sync: true })).tally).toMatchObject({ updated: 1 });
  expect([await choicesOf(fan, author), await bellsOn(author), await sinceOf()]).toEqual([USUAL, [], since]);
});

test('an imported request has no choices', async () => {
  const [fan, shy] = [await app.signUp('fan'), await app.signUp('shy', { isPrivate: true })];
  const row = {
    follower: fan.subject,
    followee: shy.subject,
    state: 'requested',
    shows_reposts: false,
    notifies_of_posts: true,
  };
  expect((await load(app, 'follows', jsonLines([row]))).tally).toMatchObject({ imported: 1 });
  expect([await choicesOf(fan, shy), await bellsOn(shy)]).toEqual([USUAL, []]);
});

test('the audit finds and mends a bell that the index lacks, and one that is only there', async () => {
  const [fan, author, other] = await readerFollowing(app, 'author', 'other');
  await fan.updateFollow(author, CHOSEN);
  await app.drain();
  await app.sql('DELETE FROM bells WHERE user_id = $1', author.rowId);
  await app.sql('INSERT INTO bells VALUES ($1, $2, now())', other.rowId, fan.rowId);
  expect(await differencesIn(app, { repair: true })).toMatchObject(
    [author, other].map(({ rowId }) => ({ kind: 'bell-index', userId: rowId })),
  );
  expect([await differencesIn(app), await bellsOn(author), await bellsOn(other)]).toEqual([
    [],
    [expect.anything()],
    [],
  ]);
});
