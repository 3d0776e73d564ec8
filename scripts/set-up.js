// Installs if the lock file has changed, then builds what has changed. Needs nothing but Node and npm.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { QUIET } from './quiet.js';

const STAMP = 'node_modules/.fanline-installed';

// With a larger young heap, npm spends less of an install on collecting garbage.
const LARGER_HEAP = { NODE_OPTIONS: `--max-semi-space-size=64 ${process.env.NODE_OPTIONS ?? ''}` };

function run(command, args, env = {}) {
  const { status, stdout, stderr, error } = spawnSync(command, args, {
    env: { ...process.env, ...QUIET, ...env },
    encoding: 'utf8',
  });
  if (status === 0) return;
  console.error(error?.message ?? stdout + stderr);
  process.exit(1);
}

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Fanline needs Node 20.19 or later; this is ${process.version}`);
  process.exit(1);
}

const { npm_lifecycle_event: event, npm_command: npmCommand } = process.env;
// `npx fanline` runs "prepare" on every call, and is no time to build.
if (event === 'prepare' && npmCommand === 'exec') process.exit(0);

const lock = createHash('sha256').update(readFileSync('package-lock.json')).digest('hex');
const justInstalled = event === 'prepare' && existsSync('node_modules/.bin/turbo');
if (!justInstalled && (!existsSync(STAMP) || readFileSync(STAMP, 'utf8') !== lock)) {
  console.error('Installing packages (under a minute)');
  const flags = [
    '--include=dev',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--no-update-notifier',
    '--global=false',
    '--dry-run=false',
  ];
  run('npm', ['ci', ...flags], LARGER_HEAP);
}
writeFileSync(STAMP, lock);
console.error('Building');
run('node_modules/.bin/turbo', ['run', 'build', '--output-logs=errors-only']);
