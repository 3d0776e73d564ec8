import { readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { fanline, launchApart } from '../support/launch.ts';
import { BUILT_COMMAND } from '../support/packed-command.ts';
import { freshStores } from '../support/stores.ts';

const app = useApp();

const run = (args) => fanline(args, app.settings);

const oneLine = (pattern) => ({
  exitCode: 1,
  stderr: expect.stringMatching(new RegExp(`^fanline: .*${pattern}.*$`)),
});

async function emptyDatabase() {
  const stores = await freshStores({ migrated: false });
  onTestFinished(() => stores.drop());
  return { ...app.settings, ...stores.urls, PORT: '0' };
}

test('the command as it is shipped runs, and each of its parts finds its packages', async () => {
  const parts = readdirSync('cli/dist').filter((name) => /-\w{8}\.js$/.test(name));
  expect(parts.length).toBeGreaterThan(10);
  const preloads = parts.flatMap((name) => ['--import', `./cli/dist/${name}`]);
  expect((await execa('node', [...preloads, BUILT_COMMAND, '--help'])).stdout).toContain('Usage: fanline');
});

describe('serve', () => {
  test.for(['JWT_SECRET', 'DATABASE_URL', 'NATS_URL'])('refuses to start with no %s', async (name) => {
    expect(await fanline(['serve'], { ...app.settings, PORT: '0', [name]: '' })).toMatchObject(oneLine(name));
  });

  test('refuses a database that is not migrated', async () => {
    expect(await fanline(['serve'], await emptyDatabase())).toMatchObject(oneLine('fanline migrate'));
  });

  test('signs nobody in, has no example app, and exits 0 when told to stop', async () => {
    const service = await launchApart([], app.settings);
    onTestFinished(() => service.stop());
    const page = await fetch(`${service.url}/graphql`, { headers: { accept: 'text/html' } });
    expect(await page.text()).toContain('data-offers-tokens="false"');
    for (const path of ['/app/', '/app/accounts.json'])
      expect((await fetch(service.url + path)).status).toBe(404);
    expect(await service.stop()).toBe(0);
  });
});

test('of two migrations at once, one applies and the other finds nothing to do', async () => {
  const settings = await emptyDatabase();
  const runs = await Promise.all([fanline(['migrate'], settings), fanline(['migrate'], settings)]);
  expect(runs.map(({ stdout }) => stdout).toSorted()).toEqual([
    expect.stringMatching(/^Applied: schema/),
    'The database is up to date.',
  ]);
});

describe('token', () => {
  test('signs its subject in, as staff only with --admin', async () => {
    const [ann, bob] = await app.signUpAll('ann', 'bob');
    const signIn = async (...flags) => {
      const { stdout } = await run(['token', ann.subject, ...flags]);
      return new Client(app.url, { authorization: `Bearer ${stdout}` });
    };
    const [plain, staff] = await Promise.all([signIn(), signIn('--admin')]);
    expect((await plain.ask('{ me { id } }')).me.id).toBe(ann.id);
    await expect(plain.suspend(bob)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await staff.suspend(bob);
    expect(await ann.view(bob, 'id')).toBeNull();
  });

  test('needs a secret', async () => {
    expect(await fanline(['token', 'ann'], {}, { cwd: tmpdir() })).toMatchObject(oneLine('JWT_SECRET'));
  });
});

test('status shows the backlog, and --wait returns once it is drained', async () => {
  const ann = await app.signUp('ann');
  await app.drain();
  await app.pauseWorkers();
  await ann.postMany('waiting', 2);
  const waiting = run(['status', '--wait']);
  const { stdout } = await run(['status']);
  expect(stdout).toMatch(/^\w+ +2 +0 /m);
  expect(stdout).not.toContain('Drained');
  expect(waiting.exitCode).toBeNull();
  await app.startWorkers();
  expect(await waiting).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/Drained\.$/) });
});

test('rebuild makes one timeline refill, or all', async () => {
  const [ann, bob, author] = await app.signUpAll('ann', 'bob', 'author');
  await Promise.all([ann.follow(author), bob.follow(author)]);
  await author.postMany('post', 4);
  await app.drain();
  const fill = (reader) => app.growth('fanline_timeline_fills_total', () => reader.feed({ first: 1 }));
  const fills = async () => [await fill(ann), await fill(bob)];
  await expect.poll(fills).toEqual([0, 0]);
  await run(['rebuild', `@${ann.handle}`]);
  expect(await fills()).toEqual([1, 0]);
  await run(['rebuild', '--all']);
  expect(await fills()).toEqual([1, 1]);
  expect(await run(['rebuild', 'nobody'])).toMatchObject(oneLine('No account has the handle nobody'));
});
