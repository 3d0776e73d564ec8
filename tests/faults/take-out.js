// Shows that the tests bite: takes each safeguard out of the source in turn, and requires a test to fail.
// With arguments, it takes only the safeguards whose names hold one of them.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { SAFEGUARDS } from './safeguards.js';

const words = process.argv.slice(2);
const chosen = SAFEGUARDS.filter(([name]) => words.length === 0 || words.some((word) => name.includes(word)));
if (chosen.length === 0) throw new Error('No safeguard has such a name');

const runTests = (...args) =>
  spawnSync('node_modules/.bin/vitest', ['run', ...args, '--bail=1'], {
    encoding: 'utf8',
    env: { ...process.env, NO_COLOR: '1', npm_lifecycle_event: 'test:long' },
  });

/** The processes that tests start run the built command. */
function writeAndBuild(path, source) {
  writeFileSync(path, source);
  execFileSync('npm', ['run', '--silent', 'build'], { stdio: 'pipe' });
}

/** A title can hold signs that mean something in a pattern. */
const patternFor = (title) => title.replaceAll(/[^\w ]/g, '.');

// Ctrl-C stops the test run alone, so that the source is put back.
process.on('SIGINT', () => {});

for (const [name, path, code, without, tests] of chosen) {
  const source = readFileSync(path, 'utf8');
  const changed = source.replace(code, () => without);
  if (changed === source) throw new Error(`${path} does not hold ${name} in the expected form`);
  let run;
  try {
    writeAndBuild(path, changed);
    run = runTests(...tests.split(' '));
  } finally {
    writeAndBuild(path, source);
  }
  if (run.signal) process.exit(1);
  const [, file, failed] = /FAIL +(\S+) .*> (.*)/.exec(run.stdout + run.stderr) ?? [];
  if (!failed && run.status !== 0) throw new Error(`The tests of ${name} did not run:\n${run.stderr}`);
  if (failed && !/Tests +\d+ passed/.test(runTests(file, '-t', patternFor(failed)).stdout))
    throw new Error(`"${failed}" fails even with ${name}`);
  console.log(`Without ${name}: ${failed ? `fails "${failed}"` : 'NO TEST FAILS'}`);
  if (!failed) process.exitCode = 1;
}
