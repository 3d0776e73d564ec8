// These tests stop a node, so they start a cluster of their own from this machine's Postgres.
import { rm } from 'node:fs/promises';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { App, startApp } from '../../support/app.ts';
import { createCitusDatabase, offersCitus, startCitusNodes } from '../../support/citus.ts';
import { texts } from '../../support/client.ts';
import { fanline, until } from '../../support/launch.ts';
import { hold } from '../../support/locks.ts';
import { serverOptions } from '../../support/servers.ts';
import { startSwitch } from '../../support/switch.ts';

describe.runIf(await offersCitus(inject('urls').DATABASE_URL))('on a cluster of three nodes', () => {
  const app = new App();
  let options, nodes, urls, stores;

  beforeAll(async () => {
    options = await serverOptions();
    nodes = await startCitusNodes(options, ['-c', 'fsync=off']);
    ({ urls } = await createCitusDatabase(
      nodes.map(({ spec }) => spec.url),
      'nodes',
    ));
    stores = { ...inject('urls'), DATABASE_URL: urls[0], STORE_PREFIX: 'nodes' };
    const runs = await Promise.all(
      urls.map((DATABASE_URL) => fanline(['migrate', '--citus'], { DATABASE_URL })),
    );
    expect(runs.map(({ stderr }) => stderr)).toEqual(['', '', '']);
    expect(runs.filter(({ stdout }) => stdout.includes('Applied: schema'))).toHaveLength(1);
    await app.start({ LOG_LEVEL: 'silent' }, { urls: stores, split: false });
  });
  afterAll(async () => {
    await app.stop();
    await Promise.all(nodes.map((node) => node.stop()));
    await rm(options.root, { recursive: true });
  });

  const onNode = (number) =>
    startApp({ LOG_LEVEL: 'silent' }, { urls: { ...stores, DATABASE_URL: urls[number] }, split: false });

  /** A new account whose rows are on this worker. */
  async function accountOn(worker) {
    for (;;) {
      const account = await app.signUp();
      const [{ port }] = await app.sql(
        `SELECT nodeport AS port FROM pg_dist_shard_placement WHERE shardid = get_shard_id_for_distribution_column('users', $1::bigint)`,
        account.rowId,
      );
      if (String(port) === new URL(urls[worker]).port) return account;
    }
  }

  test('processes on different nodes lease different worker numbers, and keep one log', async () => {
    const apps = [app, await onNode(1), await onNode(2)];
    const authors = await Promise.all(apps.map((each) => each.signUp('author')));
    await Promise.all(authors.map((author) => author.postMany('post', 10)));
    await app.drain();
    expect(
      await app.sql(
        `SELECT DISTINCT (id >> 11) & 1023 FROM posts WHERE author_id = ANY($1)`,
        authors.map(({ rowId }) => rowId),
      ),
    ).toHaveLength(3);
    const { changeEvents } = await apps[2].staff.ask(
      '{ changeEvents(first: 100, types: ["post.created"]) { edges { cursor } } }',
    );
    expect(changeEvents.edges).toHaveLength(30);
  });

  test('a follow on one node waits for a change of privacy on another', async () => {
    const [first, second] = [await onNode(1), await onNode(2)];
    const [fan, star] = [await first.signUp('fan'), await second.signUp('star')];
    // The change has taken the privacy lock by the time that it waits to add its event.
    const outbox = await hold(app, 'LOCK TABLE outbox IN SHARE MODE');
    const closing = star.update({ isPrivate: true });
    await expect
      .poll(() => app.sql(`SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = 7146003`))
      .toHaveLength(1);
    const following = fan.follow(star);
    await expect
      .poll(() =>
        app.sql(`SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = 7146003 AND NOT granted`),
      )
      .toHaveLength(1);
    await outbox.release();
    await closing;
    expect((await following).user.relationship).toMatchObject({ following: false, requested: true });
  });

  test('an address that leads to the coordinator and then to a worker is not used for locks', async () => {
    let node = nodes[0];
    const address = await startSwitch(() => node);
    onTestFinished(() => address.close());
    const DATABASE_URL = new URL('/nodes', address.url).href;
    const mixed = await startApp(
      { LOG_LEVEL: 'silent' },
      { urls: { ...stores, DATABASE_URL }, split: false, workers: false },
    );
    const [fan, star] = await mixed.signUpAll('fan', 'star');
    node = nodes[1];
    address.cut();
    for (let attempt = 0; attempt < 5; attempt++)
      await expect(fan.follow(star)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  });

  test('with the coordinator down, a process on a worker reads the shards, and not its memory', async () => {
    const [reader, author] = [await accountOn(1), await accountOn(2)];
    await reader.follow(author);
    await author.post('before');
    await app.drain();
    const onWorker = await onNode(1);
    const readFeed = async () => texts(await (await onWorker.signIn(reader.subject)).feed());
    const editUnseen = (text) =>
      onWorker.pool.query('UPDATE posts SET text = $1 WHERE author_id = $2', [text, author.rowId]);
    let edits = 0;
    // SQL by hand writes no journal, so the old text shows that the post is in memory.
    await until(async () => (await editUnseen(`edit ${++edits}`), (await readFeed())[0] !== `edit ${edits}`));

    await nodes[0].stop('SIGQUIT');
    try {
      await editUnseen('during');
      expect([await readFeed(), await readFeed()]).toEqual([['during'], ['during']]);
    } finally {
      await nodes[0].start();
    }
    await expect.poll(() => author.post('after').then(readFeed)).toContain('after');
  });

  test('with a worker down, what does not need it goes on, and the rest is UNAVAILABLE until it is back', async () => {
    const [reader, author, newcomer] = [await accountOn(1), await accountOn(1), await accountOn(1)];
    const [away, torn] = [await accountOn(2), await accountOn(1)];
    await reader.follow(author);
    await torn.follow(away);
    const [post, awayPost] = [await author.post('before'), await away.post('away')];
    for (const account of [reader, newcomer, torn]) await account.feed();
    await app.drain();

    await nodes[2].stop('SIGQUIT');
    // The process would otherwise answer with the rows that it has in memory.
    await app.sql('INSERT INTO journal DEFAULT VALUES');
    const codeOf = (asking) =>
      asking.then(
        () => 'ok',
        (error) => error.code,
      );
    // Asked together, these share their store calls.
    for (let round = 0; round < 3; round++) {
      const outcomes = [
        reader.viewPost(post),
        reader.viewPost(awayPost),
        reader.view(author, 'handle'),
        reader.view(away, 'handle'),
      ];
      const codes = await Promise.all(outcomes.map(codeOf));
      expect(codes).toEqual(['ok', 'UNAVAILABLE', 'ok', 'UNAVAILABLE']);
    }
    await author.post('during');
    await reader.mark('react', post);
    await newcomer.follow(author);
    await expect.poll(() => reader.wholeFeed()).toEqual(['during', 'before']);
    await expect.poll(() => reader.view(author, 'followerCount')).toEqual({ followerCount: 2 });
    const needingIt = [
      away.post('lost'),
      away.feed(),
      torn.feed(),
      reader.follow(away),
      reader.mark('react', awayPost),
      author.act('block', away),
    ];
    expect(new Set(await Promise.all(needingIt.map(codeOf)))).toEqual(new Set(['UNAVAILABLE']));

    await nodes[2].start();
    await app.drain();
    await expect.poll(async () => texts(await torn.feed())).toEqual(['away']);
    expect(await newcomer.wholeFeed()).toEqual(['during', 'before']);
    expect((await app.cli(['audit'])).stdout).toContain('Differences: 0');
  });
});
