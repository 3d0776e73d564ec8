import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test, vi } from 'vitest';
import { keptPost } from '../memory/kept.ts';
import { App } from '../support/app.ts';
import { texts } from '../support/client.ts';
import { holdStatement } from '../support/held.ts';
import { fanlineHere } from '../support/command-here.ts';
import { until } from '../support/launch.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { commandsIn } from '../support/manual.ts';
import { askAsRelease2, SHUT_OUT } from '../support/old-releases.ts';
import { startServers } from '../support/servers.ts';
import { sqlOn, startStandby } from '../support/standby.ts';
import { pauseReplay, readerAndAuthor, setOn, untilServedBy } from './replicas.ts';

const doctorOn = async (app, changes) =>
  (await fanlineHere(['doctor'], { ...app.settings, ...changes })).stdout
    .split('\n')
    .filter((line) => line.includes('Replicas'));

describe('with a streaming replica', () => {
  let servers, replica;
  const app = new App();

  beforeAll(async () => {
    servers = await startServers();
    replica = await startStandby(servers.postgres, servers.options);
    await app.start(
      { LOG_LEVEL: 'silent', DATABASE_REPLICA_URLS: replica.spec.url },
      { urls: servers.urls, split: false },
    );
  });
  afterAll(async () => {
    await app.stop();
    await replica.stop();
    await servers.stop();
  });

  const untilOnReplica = (text) => until(async () => (await sqlOn(replica, text)).length > 0);

  /** Starts a read of the feed, and returns once that waits on the replica for a lock which replay has taken. */
  async function blockedRead(reader) {
    await app.pauseWorkers();
    const locked = await hold(app, 'ALTER INDEX relationships_pkey SET TABLESPACE pg_default');
    await app.sql('SELECT pg_switch_wal()');
    await untilOnReplica(`SELECT FROM pg_locks WHERE mode = 'AccessExclusiveLock'`);
    await untilServedBy(app);
    const page = reader.feed();
    await untilOnReplica(`SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'`);
    return { page, locked };
  }

  test('a row is kept only from a server that has every change which the process has heard of', async () => {
    const { author, post, read } = await keptPost(app);
    await app.pauseWorkers();
    await untilServedBy(app);
    const finish = await holdStatement(app.services.gateway, /FROM journal/, 'before', read);
    await pauseReplay(replica);
    await author.updatePost(post, { text: 'new' });
    await finish();
    expect(await read()).toBe('new');
  });

  test('an earlier release is shut out of the replica too', async () => {
    await expect(askAsRelease2(replica.spec.url, 'SELECT FROM users')).rejects.toThrow(SHUT_OUT);
  });

  test('the replica runs the statements of a feed page, and the primary gives only its position and the journal', async () => {
    const { reader } = await readerAndAuthor(app);
    await app.pauseWorkers();
    await untilServedBy(app);
    const onPrimary = vi.spyOn(app.services.gateway.platform.db, 'lookUp');
    const queries = vi.spyOn(app.services.gateway.platform.db, 'query');
    onTestFinished(() => vi.restoreAllMocks());
    await expect
      .poll(async () => {
        onPrimary.mockClear();
        queries.mockClear();
        expect(texts(await reader.feed())).toEqual(['first']);
        return [...onPrimary.mock.calls, ...queries.mock.calls].map(([{ name, text }]) =>
          name?.startsWith('own-reads')
            ? text.match(/(?<=FROM )(journal|relationships|muted_words)/)[0]
            : name,
        );
      })
      .toEqual(['read-primary-position', 'journal']);
  });

  test.each([
    ['a block', ({ reader, author }) => author.act('block', reader), []],
    ['a deletion', ({ author, post }) => author.deletePost(post), []],
    ["one's own post", ({ reader }) => reader.post('mine'), ['mine', 'first']],
  ])('with replay paused, %s shows in the very next read', async (_name, change, feed) => {
    const cast = await readerAndAuthor(app);
    await untilServedBy(app);
    await pauseReplay(replica);
    await change(cast);
    expect(texts(await cast.reader.feed())).toEqual(feed);
    await sqlOn(replica, 'SELECT pg_wal_replay_resume()');
    await untilServedBy(app);
    expect(texts(await cast.reader.feed())).toEqual(feed);
  });

  test('with synchronous_commit=off, a change that is still in memory shows in the very next read', async () => {
    const { reader, author, post } = await readerAndAuthor(app);
    await app.pauseWorkers();
    await setOn(servers.postgres, 'wal_writer_delay', '10s');
    await setOn(servers.postgres, 'synchronous_commit', 'off');
    onTestFinished(async () => {
      await setOn(servers.postgres, 'synchronous_commit', 'on');
      await setOn(servers.postgres, 'wal_writer_delay', '200ms');
    });
    await app.sql('CHECKPOINT');
    await untilServedBy(app);
    await author.deletePost(post);
    expect(await reader.viewPost(post)).toBeNull();
  });

  test("a fill does not use its query's replica, which may lack a post that was pushed before the claim", async () => {
    const [reader, regular, author] = await app.signUpAll('reader', 'regular', 'author');
    for (const followed of [regular, author]) await reader.follow(followed);
    await regular.postMany('old', 3);
    await app.drain();
    await untilServedBy(app);
    const { replicas } = app.services.gateway.platform;
    const choose = replicas.choose.bind(replicas);
    vi.spyOn(replicas, 'choose').mockImplementationOnce(async () => {
      let chosen;
      await until(async () => (chosen = await choose()) !== chosen.primary);
      await pauseReplay(replica);
      await author.post('new');
      await app.drain();
      return chosen;
    });
    onTestFinished(() => vi.restoreAllMocks());
    await reader.feed({ first: 1 });
    expect(texts(await reader.feed({ first: 1 }))).toEqual(['new']);
  });

  test('a read that recovery cancels is answered by the primary', async () => {
    const { reader } = await readerAndAuthor(app);
    await setOn(replica, 'max_standby_streaming_delay', '0');
    const { page, locked } = await blockedRead(reader);
    // The waiting read has locked this table already, so replay can go on only by cancelling it.
    await locked.client.query('LOCK TABLE relationships');
    await app.sql('SELECT pg_switch_wal()');
    await untilWaiting(app);
    await locked.release();
    expect(texts(await page)).toEqual(['first']);
    expect(await readFile(`${replica.spec.folder}.log`, 'utf8')).toContain('conflict with recovery');
    await untilServedBy(app);
  });

  test('a read on a replica that is killed is answered by the primary, and the replica serves again once it is back', async () => {
    const { reader } = await readerAndAuthor(app);
    const { page, locked } = await blockedRead(reader);
    await replica.stop('SIGQUIT');
    await locked.release();
    expect(texts(await page)).toEqual(['first']);
    expect(texts(await reader.feed())).toEqual(['first']);
    await replica.start();
    await untilServedBy(app);
  });

  test('doctor names what keeps a replica from being used', async () => {
    await sqlOn(servers.postgres, `CREATE ROLE plain LOGIN PASSWORD 'plain'`);
    await untilOnReplica(`SELECT FROM pg_roles WHERE rolname = 'plain'`);
    const urls = [
      replica.spec.url,
      servers.postgres.spec.url,
      inject('urls').DATABASE_URL,
      new URL('/template1', replica.spec.url).href,
      Object.assign(new URL(replica.spec.url), { username: 'plain', password: 'plain' }).href,
    ];
    expect(await doctorOn(app, { DATABASE_REPLICA_URLS: urls.join() })).toEqual([
      expect.stringMatching(/^(ok|advice) .*Replica 1/),
      expect.stringMatching(/^fault .*Replica 2: it is not a standby/),
      expect.stringMatching(/^fault .*Replica 3: it is not a copy of the database/),
      expect.stringMatching(/^fault .*Replica 4: it is not a copy of the database/),
      expect.stringMatching(/^fault .*Replica 5: .*GRANT pg_monitor/),
    ]);

    const [, grant] = /psql -c '(GRANT .*) fanline'/.exec(
      commandsIn('docs/operating/deployment.md', '## Replicas')[0],
    );
    await sqlOn(servers.postgres, `${grant} plain`);
    await untilOnReplica(`SELECT WHERE pg_has_role('plain', 'pg_monitor', 'USAGE')`);
    expect(await doctorOn(app, { DATABASE_REPLICA_URLS: urls[4] })).toEqual([
      expect.stringMatching(/^(ok|advice) /),
    ]);
  });
});
