import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp({}, { workers: false });
const eventsOf = async ({ rowId }) =>
  (
    await app.sql(
      `SELECT kind FROM outbox WHERE user_id = $1 AND kind <> 'account.created' ORDER BY id`,
      rowId,
    )
  ).map(({ kind }) => kind);

test.runIf(CAN_COUNT_STATEMENTS)(
  'a post, a follow, a reaction, a repost and their undoing are each one statement with the event',
  async () => {
    const [fan, star] = await app.signUpAll('fan', 'star');
    const post = await star.post('hello');
    for (const [table, write] of [
      ['posts', () => fan.post('hello', { clientId: 'key' })],
      ['relationships', () => fan.follow(star)],
      ['relationships', () => fan.act('unfollow', star)],
      ...['react', 'unreact', 'repost', 'undoRepost'].map((name) => ['marks', () => fan.mark(name, post)]),
    ]) {
      const writes = (await statementsOf(write)).filter(({ text }) =>
        /INTO (outbox|posts|relationships|marks)/.test(text),
      );
      expect(writes).toEqual([
        expect.objectContaining({
          text: expect.stringMatching(`INTO ${String(table)}[^]*INTO outbox`),
          rows: 1,
        }),
      ]);
    }
    expect(await eventsOf(fan)).toEqual([
      'post.created',
      'follow.started',
      'follow.ended',
      'reaction.added',
      'reaction.removed',
      'repost.created',
      'repost.deleted',
    ]);
  },
);

test.each([
  ['post_counts', (writer) => writer.post('late')],
  ['post_counts', async (writer, other) => writer.mark('react', await other.post('liked'))],
  ['following_counts', (writer, other) => writer.follow(other)],
])(
  'a write that waits for its lock in %s while its account is deleted leaves nothing',
  async (table, write) => {
    const [writer, other] = await app.signUpAll('writer', 'other');
    const lock = await hold(app, `INSERT INTO ${table} (user_id) VALUES ($1)`, writer.rowId);
    const outcome = write(writer, other).catch(({ code }) => code);
    await untilWaiting(app);
    await app.sql('UPDATE users SET deleted = true WHERE id = $1', writer.rowId);
    await lock.release();
    expect([await outcome, await eventsOf(writer)]).toEqual(['ACCOUNT_REQUIRED', []]);
  },
);

test('a follow that a block overtakes is decided again', async () => {
  const [fan, star] = await app.signUpAll('fan', 'star');
  const lock = await hold(app, 'INSERT INTO following_counts (user_id) VALUES ($1)', fan.rowId);
  const outcome = fan.follow(star).catch(({ code }) => code);
  await untilWaiting(app);
  await app.sql(
    'INSERT INTO relationships (user_id, other_id, version, blocked_by) VALUES ($1, $2, 1, true)',
    fan.rowId,
    star.rowId,
  );
  await lock.release();
  expect([await outcome, await eventsOf(fan), await fan.view(fan, 'followingCount')]).toEqual([
    'FORBIDDEN',
    [],
    { followingCount: 0 },
  ]);
});

test('a write that fails leaves no part of itself, and its connection serves the next', async () => {
  const author = await app.signUp('author');
  await app.sql(`ALTER TABLE outbox ADD CONSTRAINT refuse CHECK (user_id <> ${author.rowId}) NOT VALID`);
  await expect(author.post('refused')).rejects.toMatchObject({ code: 'INTERNAL_SERVER_ERROR' });
  await app.sql('ALTER TABLE outbox DROP CONSTRAINT refuse');
  await author.post('kept');
  expect([await author.wholeFeed(), await author.view(author, 'postCount')]).toEqual([
    ['kept'],
    { postCount: 1 },
  ]);
});
