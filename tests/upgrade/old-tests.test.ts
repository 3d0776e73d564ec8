// Runs release 2's own tests against this checkout. A copy of their helpers is changed, so that every process is this
// checkout's command, and every database is one of release 2 that has been upgraded.
import { cp, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { RELEASE } from '../../platform/src/postgres/release.ts';
import { PACKED_COMMAND } from '../support/packed-command.ts';
import { folderWith } from '../transfer/files.ts';
import { OLD_CHECKOUT } from './previous-release.js';

const COMMAND = JSON.stringify(PACKED_COMMAND);
const UPGRADE = `(await import('node:child_process')).execFileSync(process.execPath, [${COMMAND}, 'migrate', '--finish'],
  { env: { DATABASE_URL: new URL('/template', DATABASE_URL).href } });`;

const CHANGES = [
  ['support/packed-command.ts', /(?<=PACKED_COMMAND = ).*/, `${COMMAND};`],
  ['support/global-setup.ts', 'await packCommand();', ''],
  ['support/launch.ts', /startService\(readConfig.*/, 'launchApart(roles, settings);'],
  ['support/global-setup.ts', "provide('urls'", `${UPGRADE} $&`],
  // The rest are the corrections that the changelog lists.
  ['graph/visibility.test.ts', 'postCount: 1', 'postCount: content ? 1 : 0'],
];

/** They have the ranker, the example subgraph and the split deployment too. */
const THROUGH_THE_ENDPOINT = ['graph', 'posts', 'feed', 'gateway', 'activity', 'examples', 'scale/split'];
const TESTS_THERE = 261;

/** The starts of their titles. */
const LEFT_OUT = ['zzzz'];

async function changedCopy() {
  const folder = await folderWith();
  const copied = ['tests', 'vitest.config.ts'];
  for (const name of await readdir(OLD_CHECKOUT)) {
    const paths = [join(OLD_CHECKOUT, name), join(folder, name)];
    await (copied.includes(name) ? cp(...paths, { recursive: true }) : symlink(...paths));
  }
  for (const [name, old, replacement] of CHANGES) {
    const path = join(folder, 'tests', name);
    const text = await readFile(path, 'utf8');
    expect(text).toMatch(old);
    await writeFile(path, text.replace(old, replacement));
  }
  return folder;
}

test("release 2's tests through the endpoint pass", async () => {
  const cwd = await changedCopy();
  const paths = THROUGH_THE_ENDPOINT.map((name) => `tests/${name}`);
  const flags = ['--reporter=json', '--outputFile=results.json', '-t', `^(?!.*(${LEFT_OUT.join('|')}))`];
  // The tests prepare some of their data with release 2's own code, which the finished upgrade would shut out.
  const env = { PGOPTIONS: `-c fanline.release=${RELEASE}` };
  await execa('node_modules/.bin/vitest', ['run', ...paths, ...flags], { cwd, env, reject: false });
  const { testResults, numPassedTests } = JSON.parse(await readFile(join(cwd, 'results.json'), 'utf8'));
  const failed = testResults
    .flatMap(({ assertionResults }) => assertionResults)
    .filter(({ status, title }) => status !== 'passed' && !LEFT_OUT.some((start) => title.startsWith(start)));
  expect(
    failed.map(({ title, failureMessages }) => `${title}: ${failureMessages[0]?.slice(0, 300)}`),
  ).toEqual([]);
  expect(numPassedTests).toBe(TESTS_THERE - LEFT_OUT.length);
}, 3_600_000);
