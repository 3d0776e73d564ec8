// Installs Fanline outside the checkout, from a tarball and from the last commit's git URL, and uses each install.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { execa } from 'execa';
import pg from 'pg';

type Settings = Record<string, string | undefined>;

const CHECKOUT = fileURLToPath(new URL('..', import.meta.url));
const START_MS = 300_000;
const FOR_REACT = ['@apollo/client', 'graphql', 'rxjs', 'react', 'react-dom'];
const FOR_TYPES = ['typescript', '@types/node', '@types/react', '@types/react-dom'];
const PLUGINS = `import { ApolloServerPluginCacheControl } from '@apollo/server/plugin/cacheControl';
export default [ApolloServerPluginCacheControl()];`;

function commandIn(folder: string, settings: Settings = {}) {
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  const env = { PATH, HOME, XDG_CACHE_HOME, ...settings };
  return (...args: string[]) =>
    execa(join(folder, 'node_modules/.bin/fanline'), args, { cwd: folder, env, extendEnv: false });
}
type Command = ReturnType<typeof commandIn>;

async function whileServing(child: ReturnType<Command>, work: (url: string) => Promise<void>): Promise<void> {
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += String(text)));
  const ended = child.catch((error: unknown) => error);
  const address = (): string | undefined => /http:\/\/127\.0\.0\.1:\d+/.exec(output)?.[0];
  try {
    for (const deadline = Date.now() + START_MS; !address(); await pause(100))
      assert(child.exitCode === null && Date.now() < deadline, `It did not start:\n${output}`);
    await work(String(address()));
  } finally {
    process.kill(Number(child.pid), 'SIGINT');
    await ended;
  }
  assert.equal(child.exitCode, 0, output);
}

/** An imported follower reads a new post, and GraphiQL's files are there. */
async function mainJob(fanline: Command, url: string): Promise<void> {
  const ask = async (subject: string, query: string): Promise<unknown> => {
    const authorization = `Bearer ${(await fanline('token', subject)).stdout}`;
    const headers = { authorization, 'content-type': 'application/json' };
    return (
      await fetch(`${url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }) })
    ).json();
  };
  await fanline('import', 'follows', 'follows.csv');
  await ask('author', 'mutation { createPost(input: { text: "Installed" }) { post { id } } }');
  await fanline('status', '--wait');
  assert.deepEqual(await ask('reader', '{ feed { edges { node { text author { followerCount } } } } }'), {
    data: { feed: { edges: [{ node: { text: 'Installed', author: { followerCount: 1 } } }] } },
  });
  await fanline('audit');
  const page = await (await fetch(`${url}/graphql`, { headers: { accept: 'text/html' } })).text();
  const script = /<script[^>]* src="([^"]+)"/.exec(page)?.[1];
  assert(script && (await fetch(new URL(script, `${url}/graphql`))).ok, 'GraphiQL is not in the package');
}

/** Production settings, on a new database of the servers that `fanline dev` runs. */
async function servingSettings(folder: string): Promise<Settings> {
  const running = await readFile(join(folder, '.fanline/running.json'), 'utf8');
  const { settings } = JSON.parse(running) as { settings: Settings };
  const client = new pg.Client(settings.DATABASE_URL);
  await client.connect();
  await client.query('CREATE DATABASE served').finally(() => client.end());
  return {
    ...settings,
    DATABASE_URL: new URL('/served', settings.DATABASE_URL).href,
    STORE_PREFIX: 'served',
    APOLLO_PLUGINS: 'plugins.js',
  };
}

/** An app that is written against `fanline/react` and `fanline/testing` passes the type checker, and runs. */
async function adopt(folder: string): Promise<void> {
  assert(!existsSync(join(folder, 'node_modules/react')), 'A server was given React');
  const manifest = await readFile(join(CHECKOUT, 'package.json'), 'utf8');
  const { dependencies, devDependencies } = JSON.parse(manifest) as Record<string, Settings>;
  const ranges = { ...dependencies, ...devDependencies };
  const inFolder = execa({ cwd: folder, preferLocal: true, stdout: 'inherit' });
  const packages = [...FOR_REACT, ...FOR_TYPES].map((name) => `${name}@${ranges[name]}`);
  await inFolder('npm', ['install', '--silent', '--no-audit', '--no-fund', ...packages]);
  await cp(join(CHECKOUT, 'tests/fixtures/adopter'), join(folder, 'adopter'), { recursive: true });
  await inFolder('tsc', ['--project', 'adopter']);
  await inFolder('node', ['adopter/app.js']);
}

async function check(folder: string, source: string): Promise<void> {
  console.log(`Installing ${source}`);
  await mkdir(folder);
  await writeFile(join(folder, 'package.json'), '{ "private": true, "type": "module" }');
  await writeFile(join(folder, 'follows.csv'), 'follower,followee\nreader,author\n');
  await writeFile(join(folder, 'plugins.js'), PLUGINS);
  await execa('npm', ['install', '--engine-strict', '--no-audit', '--no-fund', source], { cwd: folder });
  await whileServing(commandIn(folder)('dev', '--port', '0', '--no-demo'), async (devUrl) => {
    await mainJob(commandIn(folder), devUrl);
    console.log('  fanline dev runs the main job');
    const fanline = commandIn(folder, await servingSettings(folder));
    await fanline('migrate');
    await whileServing(fanline('serve'), (url) => mainJob(fanline, url));
    console.log('  fanline serve runs the main job');
  });
  await adopt(folder);
  console.log('  fanline/react and fanline/testing work, with their types');
}

const root = await mkdtemp(join(tmpdir(), 'fanline install '));
try {
  const packed = await execa('npm', ['pack', '--silent', '--pack-destination', root], { cwd: CHECKOUT });
  await check(join(root, 'tarball'), join(root, String(packed.stdout.split('\n').at(-1))));
  const commit = await execa('git', ['rev-parse', 'HEAD'], { cwd: CHECKOUT });
  await check(join(root, 'git'), `git+${pathToFileURL(CHECKOUT).href.replace(/\/$/, '')}#${commit.stdout}`);
} finally {
  await rm(root, { recursive: true, force: true });
}
