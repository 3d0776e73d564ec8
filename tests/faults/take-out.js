// Shows that the tests bite: takes each safeguard out of the source in turn, and requires a test to fail.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const TIMELINES = 'subgraphs/feed/src/timelines';
const SAFEGUARDS = [
  ['the fill token', `${TIMELINES}/finish.lua`, 'token_of(header) ~= token or ', '', 'tests/feed/races'],
  [
    'the stamp of the server',
    `${TIMELINES}/layout.lua`,
    /return string\.match\(.*/,
    "return string.rep('0', 40)",
    'tests/faults/outages -t Redis',
  ],
  ['the stamp of the epoch', `${TIMELINES}/stamp.ts`, ' + epoch;', ';', 'tests/feed/races'],
  [
    'the stamp of the follows',
    `${TIMELINES}/stamp.ts`,
    'followsStarted ?? 0',
    '0',
    'tests/feed/feed -t answered',
  ],
  [
    'the version check',
    'platform/src/association/inverse-index.ts',
    'WHERE excluded.version > ${tables.index}.version',
    '',
    'tests/graph/follower-index -t order',
  ],
  [
    'the floor',
    `${TIMELINES}/push.lua`,
    /redis\.call\('LSET'.*/,
    "redis.call('LSET', key, cap, header)",
    'tests/feed/races',
  ],
  ['the relay', 'platform/src/platform-feature.ts', '[relay]', '[]', 'tests/feed/outbox -t relay'],
];

const runTests = (tests) =>
  spawnSync('npx', ['vitest', 'run', ...tests.split(' '), '--bail=1'], {
    encoding: 'utf8',
    env: { ...process.env, NO_COLOR: '1' },
  });

// Ctrl-C stops the test run alone, so that the source is put back.
process.on('SIGINT', () => {});

for (const [name, path, code, without, tests] of SAFEGUARDS) {
  const source = readFileSync(path, 'utf8');
  if (source.replace(code, without) === source)
    throw new Error(`${path} does not hold ${name} in the expected form`);
  if (runTests(tests).status !== 0) throw new Error(`${tests} fails even with ${name}`);
  let run;
  try {
    writeFileSync(path, source.replace(code, without));
    run = runTests(tests);
  } finally {
    writeFileSync(path, source);
  }
  if (run.signal) process.exit(1);
  const failed = /FAIL .* > (.*)/.exec(run.stdout + run.stderr)?.[1];
  console.log(`Without ${name}: ${failed ? `fails "${failed}"` : 'NO TEST FAILS'}`);
  if (!failed) process.exitCode = 1;
}
