// Runs release 1's own tests against this checkout. A copy of their helpers is changed, so that every process is this
// checkout's command, and every database is one of release 1 that has been upgraded.
import { cp, readdir, readFile, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { PACKED_COMMAND } from '../support/packed-command.ts';
import { folderWith } from '../transfer/files.ts';
import { OLD_CHECKOUT } from './release-1.js';

const COMMAND = JSON.stringify(PACKED_COMMAND);
const UPGRADE = `(await import('node:child_process')).execFileSync(process.execPath, [${COMMAND}, 'migrate', '--finish'],
  { env: { DATABASE_URL: new URL('/template', DATABASE_URL).href } });`;

const CHANGES = [
  ['support/launch.ts', /const FANLINE = .*/, `const FANLINE = ${COMMAND};`],
  ['support/launch.ts', /startService\(readConfig.*/, 'launchApart(roles, settings);'],
  ['support/global-setup.ts', "provide('urls'", `${UPGRADE} $&`],
  // The rest are the corrections that docs/operating/upgrading.md and the changelog list.
  ['support/app.ts', "RATE_LIMITS: 'off',", "$& JWT_LEEWAY_SECONDS: '0',"],
  ['graph/visibility.test.ts', 'postCount: 1', 'postCount: content ? 1 : 0'],
  ['model/model.ts', /(?<=deleteAccount\(me\) \{)\s+if \(me.suspended\) return 'FORBIDDEN';/, ''],
  ['model/model.ts', 'if (other.suspended)', 'if (other.suspended && /^(follow|accept)/.test(mutation))'],
];

/** They have the ranker, the example subgraph and the split deployment too. */
const THROUGH_THE_ENDPOINT = ['graph', 'feed', 'edge', 'model', 'examples/likes', 'scale/split'];
const TESTS_THERE = 261;

/** The starts of their titles. */
const LEFT_OUT = [
  // These call release 1's own code in the test's process, or read rows that no client sees.
  'the store calls for a page do not grow',
  'a failing event holds up no other',
  'a large account has a lane of its own',
  'a fill whose process died',
  'a ranker that cannot be loaded',
  'tune measures on the data',
  'events in any order, repeated',
  'a thousand simultaneous follows',
  'work on its way is no difference',
  'a follow shows at once to its maker',
  'the batch goes on from its cursor',
  // These require what has been corrected: that notices are dropped in silence, that a suspended account cannot leave, and
  // that a provider's scope makes staff.
  'a reader who does not read loses older notices',
  'only staff suspend, and a suspended account',
  'the admin scope makes staff',
];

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

test("release 1's tests through the endpoint pass", async () => {
  const cwd = await changedCopy();
  const paths = THROUGH_THE_ENDPOINT.map((name) => `tests/${name}`);
  const flags = ['--reporter=json', '--outputFile=results.json', '-t', `^(?!.*(${LEFT_OUT.join('|')}))`];
  await execa('node_modules/.bin/vitest', ['run', ...paths, ...flags], { cwd, reject: false });
  const { testResults, numPassedTests } = JSON.parse(await readFile(join(cwd, 'results.json'), 'utf8'));
  const failed = testResults
    .flatMap(({ assertionResults }) => assertionResults)
    .filter(({ status, title }) => status !== 'passed' && !LEFT_OUT.some((start) => title.startsWith(start)));
  expect(
    failed.map(({ title, failureMessages }) => `${title}: ${failureMessages[0]?.slice(0, 300)}`),
  ).toEqual([]);
  expect(numPassedTests).toBe(TESTS_THERE - LEFT_OUT.length);
}, 3_600_000);
