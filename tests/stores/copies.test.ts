// A copy of a database, such as a backup that has been restored for staging, beside its original.
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { withConnection } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { App, startApp, TIMELINE_READS } from '../support/app.ts';
import { fanline, launchApart } from '../support/launch.ts';
import { commandsIn, runScript } from '../support/manual.ts';
import { freshStores } from '../support/stores.ts';
import { folderWith } from '../transfer/files.ts';
import { startNats, startRedis } from './own-servers.ts';

async function copyOf({ DATABASE_URL }) {
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  await runScript(`pg_dump -Fc '${DATABASE_URL}' | pg_restore -d '${urls.DATABASE_URL}'`);
  return urls.DATABASE_URL;
}

const refusal = (store) => expect.stringMatching(`another database.*this ${store} .*STORE_PREFIX`);

test("a copy does not start on its original's Redis or NATS, unless it has a prefix of its own", async () => {
  const app = await startApp();
  const staging = {
    ...app.settings,
    DATABASE_URL: await copyOf(app.settings),
    DATABASE_REPLICA_URLS: '',
    PORT: '0',
  };
  const [redis, nats] = [await startRedis(), await startNats('jetstream { STORE }')];
  expect(
    await Promise.all([
      fanline(['serve'], { ...staging, REDIS_URL: redis.spec.url }),
      fanline(['serve', 'worker'], { ...staging, NATS_URL: nats.spec.url }),
      fanline(['audit', '--repair'], staging),
      fanline(['doctor'], staging),
    ]),
  ).toMatchObject([
    { exitCode: 1, stderr: refusal('NATS') },
    { exitCode: 1, stderr: refusal('Redis') },
    { exitCode: 1, stderr: refusal('NATS') },
    { exitCode: 1, stdout: refusal('NATS') },
  ]);
  expect(await fanline(['doctor'], { ...staging, STORE_PREFIX: `${staging.STORE_PREFIX}_2` })).toMatchObject({
    exitCode: 0,
  });
  expect(await app.cli(['doctor'])).toMatchObject({ exitCode: 0 });
});

test('a process that starts while its database is away makes its checks later, and then ends', async () => {
  const app = await startApp({}, { workers: false });
  const copy = new URL(await copyOf(app.settings));
  const admin = (sql) => withConnection(app.config, (client) => client.query(sql));
  const [role, name] = [`${app.config.STORE_PREFIX}_guest`, copy.pathname.slice(1)];
  await admin(
    `CREATE ROLE ${role} LOGIN PASSWORD 'guest' CONNECTION LIMIT 0 IN ROLE fanline; GRANT ALL ON DATABASE ${name} TO ${role}`,
  );
  const DATABASE_URL = Object.assign(copy, { username: role, password: 'guest' }).href;
  const staging = await launchApart(['worker'], { ...app.settings, DATABASE_URL, DATABASE_REPLICA_URLS: '' });
  onTestFinished(() => staging.stop());
  await admin(`ALTER ROLE ${role} CONNECTION LIMIT -1`);
  await expect.poll(() => [staging.exitCode(), staging.log]).toEqual([1, refusal('NATS')]);
});

test("a copy that starts while it cannot reach its original's Redis ends once it can", async () => {
  const redis = await startRedis();
  const app = await startApp({ REDIS_URL: redis.spec.url }, { workers: false });
  const nats = await startNats('jetstream { STORE }');
  const [DATABASE_URL, port] = [await copyOf(app.settings), await freePort()];
  const settings = {
    DATABASE_URL,
    DATABASE_REPLICA_URLS: '',
    NATS_URL: nats.spec.url,
    REDIS_URL: `redis://127.0.0.1:${port}`,
  };
  const staging = await launchApart(['worker'], { ...app.settings, ...settings });
  onTestFinished(() => staging.stop());
  const way = createServer((socket) => pipeline(socket, connect(redis.port, '127.0.0.1'), socket, () => {}));
  onTestFinished(() => void way.close());
  way.listen(port, '127.0.0.1');
  await expect.poll(() => [staging.exitCode(), staging.log]).toEqual([1, refusal('Redis')]);
});

test('after a restore, the timelines of the lost time are not trusted', async () => {
  const { urls, drop } = await freshStores();
  onTestFinished(drop);
  const lost = await new App().start({}, { urls });
  const [reader, author, other] = await lost.signUpAll('reader', 'author', 'other');
  await Promise.all([reader.follow(author), reader.follow(other)]);
  const older = await other.postMany('other', 8);
  await author.post('restored');
  await lost.drain();
  const DATABASE_URL = await copyOf(urls);
  await reader.act('unfollow', author);
  await lost.drain();
  await reader.feed();
  await lost.stop();

  const app = await startApp({}, { urls: { ...urls, DATABASE_URL, DATABASE_REPLICA_URLS: '' } });
  const again = await app.signInExisting(reader.subject);
  expect(await again.wholeFeed(2)).toEqual(['restored', ...older]);
  expect(await app.metric(TIMELINE_READS)).toBeGreaterThan(0);
});

test("the manual's backup and restore work on the installation that the guide makes, and leave the app's tables alone", async () => {
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  // The tests' superuser is called fanline, so the guide's role gets another name.
  const role = urls.STORE_PREFIX;
  const asWritten = (block) => block.replaceAll(/(?<=ROLE |GRANT |AUTHORIZATION )fanline/g, role);
  const [install] = commandsIn('docs/apps/existing-app.md').map(asWritten);
  const [backUp, restore] = commandsIn('docs/operating/deployment.md', '## Backup and restore').map(
    asWritten,
  );
  const cwd = await folderWith();
  const run = (script, env) =>
    runScript(script, { cwd, env: { ...env, APP_DATABASE_URL: urls.DATABASE_URL } });
  const inApp = async (sql) => (await run(`psql "$APP_DATABASE_URL" -Atc "${sql}"`)).stdout;
  await inApp('CREATE TABLE public.users AS SELECT 1 AS id');
  const password = (await run(`${install}\necho $FANLINE_PASSWORD`)).stdout.split('\n').at(-1);
  const own = {
    ...urls,
    DATABASE_REPLICA_URLS: '',
    DATABASE_URL: Object.assign(new URL(urls.DATABASE_URL), { username: role, password }).href,
  };
  await run('fanline migrate', own);

  const lost = await new App().start({}, { urls: own });
  const author = await lost.signUp();
  await author.post('kept');
  expect((await run(backUp, own)).stderr).toBe('');
  await author.post('lost');
  await lost.stop();
  await inApp('INSERT INTO public.users VALUES (2)');

  await expect(run(`mkdir empty; cd empty; touch fanline.dump\n${restore}`, own)).rejects.toThrow(
    'pg_restore',
  );
  expect(await inApp('SELECT count(*) FROM fanline.posts')).toBe('2');
  expect((await run(restore, own)).stderr).not.toMatch(/error|warning/i);
  const app = await startApp({}, { urls: own });
  expect(await (await app.signInExisting(author.subject)).wholeFeed()).toEqual(['kept']);
  await app.drain();
  expect(await app.cli(['audit'])).toMatchObject({ exitCode: 0 });
  expect(await inApp('SELECT count(*) FROM public.users')).toBe('2');
});
