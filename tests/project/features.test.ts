import { expect, test } from 'vitest';
import { FEATURES, TABLES } from '../../cli/src/features.ts';
import { notify, setInbox, setThreadMuted } from '../support/activity.ts';
import { useApp } from '../support/app.ts';

const app = useApp({ REACTION_KINDS: 'like,wow' });

test('every table has exactly one feature that answers for it', async () => {
  const stored = await app.sql(
    `SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename <> 'fanline_migrations'`,
  );
  expect(FEATURES.flatMap(({ tables = {} }) => Object.keys(tables)).toSorted()).toEqual(
    stored.map(({ tablename }) => tablename).toSorted(),
  );
});

test('the key of a sharded table starts with the column that it is sharded by', async () => {
  const keys = await app.sql(`SELECT indrelid::regclass::text AS name, attname FROM pg_index
    JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0]) WHERE indisprimary`);
  const sharded = Object.entries(TABLES).filter(([, table]) => !table.unsharded);
  expect(keys).toEqual(
    expect.arrayContaining(sharded.map(([name, table]) => ({ name, attname: table.owner ?? table.shardBy }))),
  );
});

test('erasing an account empties its tables, but for those whose feature says why rows stay', async () => {
  const [leaver, friend, stranger] = await app.signUpAll('leaver', 'friend', 'stranger');
  const owned = Object.entries(TABLES).filter(([, table]) => table.owner && !table.isOfSpaces);
  const withRows = async () => {
    const names = [];
    for (const [name, { owner }] of owned)
      if ((await app.sql(`SELECT FROM ${name} WHERE ${owner} = $1`, leaver.rowId)).length > 0)
        names.push(name);
    return names;
  };

  // A new table needs a step here that gives the account a row in it.
  await Promise.all([leaver.follow(friend), friend.follow(leaver), friend.follow(stranger)]);
  const liked = await leaver.post('liked');
  await Promise.all([
    friend.reply(liked, 'a reply').then((reply) => stranger.mark('react', reply)),
    friend.mark('react', liked),
    friend.mark('react', liked, { kind: 'wow' }),
    leaver.mark('repost', liked),
    leaver.mark('bookmark', liked),
    leaver.mark('showLess', liked),
    leaver.muteWord('tea'),
    leaver.followTag('tea'),
    leaver
      .feed()
      .then(({ headCursor }) =>
        leaver.ask(`mutation { markFeedRead(upTo: "${headCursor}") { feedMarker } }`),
      ),
    setInbox(leaver, { type: 'QUOTED', push: false }),
    leaver.post('noisy').then((post) => setThreadMuted(leaver, post)),
    leaver.makeSpace('Tea'),
    leaver.pin(liked),
    leaver.makeList('friends', friend),
    friend.report(liked),
    notify(app.staff, [leaver]),
    friend.updateFollow(leaver, { notifiesOfPosts: true }),
  ]);
  await app.staff.decide(liked, 'DISMISS');
  await app.drain();
  await leaver.ask('{ suggestions { edges { cursor } } }');
  await app.pauseWorkers();
  await leaver.post('hello');
  expect(await withRows()).toEqual(owned.map(([name]) => name));

  await app.startWorkers();
  await leaver.deleteAccount();
  await app.drain();
  expect(await withRows()).toEqual(owned.flatMap(([name, table]) => (table.keptAfterErasure ? [name] : [])));
});
