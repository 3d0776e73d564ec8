import { expect, test } from 'vitest';
import { startApp } from '../support/app.ts';

const READS = `{ me { handle postCount followers { edges { cursor } } } feed { edges { node { text replyCount } } }
  forYou { edges { cursor } } suggestions { edges { cursor } } inbox { edges { cursor } } unreadInboxCount
  findUsers(text: "author") { edges { cursor } } userLists { name } }`;

test('while the database is read-only reads go on, and afterwards writes come back unaided', async () => {
  const app = await startApp({ LOG_LEVEL: 'silent' });
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  await author.post('before');
  await app.drain();
  const admin = await app.pool.connect();
  const alter = (change) => admin.query(`ALTER DATABASE ${app.config.STORE_PREFIX} ${change}`);
  const readiness = (service) => fetch(`${service.url}/readyz`).then((response) => response.json());
  const posting = (text) =>
    author.post(text, { clientId: text }).then(
      () => 'stored',
      ({ code }) => code,
    );
  const burst = (request) => Promise.all(Array.from({ length: 20 }, request));
  try {
    await alter('SET default_transaction_read_only = on');
    await admin.query(
      `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'fanline' AND datname = current_database()`,
    );
    // A process that starts now has leased no ids.
    await app.services.gateway.stop();
    app.services.gateway = await app.launchGateway({ PORT: new URL(app.url).port });
    await expect
      .poll(() => readiness(app.workers[0]))
      .toMatchObject({ ready: false, checks: { postgres: 'read-only' } });
    await expect.poll(() => readiness(app.services.gateway)).toMatchObject({ ready: true });
    for (let round = 0; round < 5; round++) {
      expect(new Set(await burst(() => posting('refused')))).toEqual(new Set(['UNAVAILABLE']));
      await expect(author.follow(reader)).rejects.toMatchObject({ code: 'UNAVAILABLE' });
      expect((await reader.send(READS)).errors).toBeUndefined();
      expect(await burst(() => reader.wholeFeed())).toEqual(Array(20).fill(['before']));
    }
  } finally {
    await alter('RESET default_transaction_read_only').finally(() => admin.release());
  }
  await expect.poll(async () => new Set(await burst(() => posting('after')))).toEqual(new Set(['stored']));
  await app.drain();
  expect(await reader.wholeFeed()).toEqual(['after', 'before']);
});
