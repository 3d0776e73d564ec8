// Long reads are held at a table lock here, so that the test decides how long each takes.
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { Client, texts } from '../support/client.ts';
import { countWaiting, hold, untilWaiting } from '../support/locks.ts';

// A sixth of the pool is for the largest reads. A lock on the primary would not hold a read on a replica.
const app = useApp(
  { DATABASE_POOL_SIZE: '9', DATABASE_REPLICA_URLS: '', TRUSTED_PROXIES: '127.0.0.1' },
  { workers: false },
);
const PLACES = 2;
const outcomeOf = (reader) => reader.feed().then(texts, ({ code }) => code);

async function coldReaders(count, following = 0) {
  const readers = await app.signUpAll(...Array(count).fill('reader'));
  for (const reader of readers) {
    await reader.post('own');
    if (following > 0)
      await app.sql(
        'INSERT INTO following_counts (user_id, following) VALUES ($1, $2)',
        reader.rowId,
        following,
      );
  }
  return readers;
}

test.skipIf(process.env.TEST_CITUS_URL)(
  'one account runs one long read at a time, and is refused while another is served',
  async () => {
    const [greedy, other] = await coldReaders(2, 5000);
    const lock = await hold(app, 'LOCK TABLE relationships');
    const many = Array.from({ length: 10 }, () => outcomeOf(greedy));
    await untilWaiting(app);
    const one = outcomeOf(other);
    await untilWaiting(app, 2);
    expect(await Promise.race(many)).toBe('UNAVAILABLE');
    expect(await countWaiting(app)).toBe(2);
    await lock.release();
    expect(await one).toEqual(['own']);
    expect(await Promise.all(many)).toContainEqual(['own']);
  },
);

test.skipIf(process.env.TEST_CITUS_URL)(
  'large fills take a few connections, and those that cannot start are refused',
  async () => {
    const readers = await coldReaders(12, 5000);
    const lock = await hold(app, 'LOCK TABLE relationships');
    const outcomes = readers.map(outcomeOf);
    expect(await Promise.race(outcomes)).toBe('UNAVAILABLE');
    expect(await countWaiting(app)).toBe(PLACES);
    expect(await readers[0].ask('{ me { id } }')).toEqual({ me: { id: readers[0].id } });
    await lock.release();
    await Promise.all(outcomes);
    expect(await Promise.all(readers.map(outcomeOf))).toEqual(Array(12).fill(['own']));
  },
);

test.skipIf(process.env.TEST_CITUS_URL)(
  'the largest reads hold up no usual one, and the backend has a place beside a visitor',
  async () => {
    const [light, hub] = await coldReaders(2);
    await app.sql('INSERT INTO following_counts (user_id, following) VALUES ($1, 5000)', hub.rowId);
    await app.sql('INSERT INTO follower_counts VALUES ($1, 0, 5000)', hub.rowId);
    const lock = await hold(app, 'LOCK TABLE followers');
    const lists = [app.signedOut.list(hub, 'friends')];
    await untilWaiting(app);
    lists.push(app.staff.list(hub, 'friends'));
    await untilWaiting(app, 2);
    expect(await outcomeOf(light)).toEqual(['own']);
    await lock.release();
    expect(await Promise.all(lists)).toEqual([[], []]);
  },
);

test.skipIf(process.env.TEST_CITUS_URL)(
  'visitors from two addresses have a place each, also in a subgraph that runs apart',
  async () => {
    const hub = await app.signUp('hub');
    await app.sql('INSERT INTO following_counts (user_id, following) VALUES ($1, 5000)', hub.rowId);
    await app.sql('INSERT INTO follower_counts VALUES ($1, 0, 5000)', hub.rowId);
    const lock = await hold(app, 'LOCK TABLE followers');
    const lists = [];
    for (const address of ['192.0.2.1', '192.0.2.2'])
      await untilWaiting(
        app,
        lists.push(new Client(app.url, { 'x-forwarded-for': address }).list(hub, 'friends')),
      );
    await lock.release();
    expect(await Promise.all(lists)).toEqual([[], []]);
  },
);
