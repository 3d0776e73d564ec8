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
const NUMBER = "'#1-' + crypto.randomUUID() + '_1 '";
const JOURNAL = "pool.query('INSERT INTO journal DEFAULT VALUES')";

const CHANGES = [
  ['support/packed-command.ts', /(?<=PACKED_COMMAND = ).*/, `${COMMAND};`],
  ['support/global-setup.ts', 'await packCommand();', ''],
  ['support/launch.ts', /startService\(readConfig.*/, 'launchApart(roles, settings);'],
  ['support/global-setup.ts', "provide('urls'", `${UPGRADE} $&`],
  // These make announcements by hand, with no sender and number.
  [
    'gateway/crowd.test.ts',
    "'posts', message)",
    `'posts', message[0] === '#' ? message : ${NUMBER} + message)`,
  ],
  ['posts/ways.test.ts', "broadcast('inbox', ", `$&${NUMBER} + `],
  // This one imports its accounts with release 2's own code, and so with that release's search terms.
  [
    'graph/find-users.test.ts',
    '}).then(() => {}),',
    "}).then(() => app.cli(['audit', '--repair'])).then(() => {}),",
  ],
  // SQL that is typed by hand, and release 2's import code, must tell the processes to forget what they have in memory.
  [
    'support/app.ts',
    'return (await this.pool.query(text, values)).rows;',
    `const { rows } = await this.pool.query(text, values);
    if (/(INSERT INTO|UPDATE|DELETE FROM) (?!outbox|jobs)/.test(text)) await this.${JOURNAL};
    return rows;`,
  ],
  ['transfer/files.ts', '[{ kind, path }], options)', `$&.finally(() => app.${JOURNAL})`],
  // These require every field, or every kind of row, so they must know the new ones.
  ['support/activity.ts', 'postClientId', '$& spaceId spaceKey spaceIds spaceKeys'],
  // These four fields are found at each delivery, so a later read of the log may differ.
  [
    'support/activity.ts',
    'delivery.data.id, delivery.data',
    'delivery.data.id, (({ postKind, postAudience, push, message, ...stored }) => stored)(delivery.data)',
  ],
  ['activity/staff-reports.test.ts', '3600, -3), isLate: true },', "$& { name: 'bulk', ...idle },"],
  [
    'activity/log.test.ts',
    "postClientId: 'key',",
    '$& spaceId: null, spaceKey: null, spaceIds: [], spaceKeys: [],',
  ],
  [
    'graph/suspended.test.ts',
    "if (name === 'follows')",
    "if (name === 'pinnedPosts') return 'pinnedPosts { id }'; if (name === 'moderation') return 'moderation { state }'; $&",
  ],
  ['posts/upkeep.test.ts', "'thread-index',", "$& 'thread-count',"],
  ['activity/staff.test.ts', '1 mutes,', '$& 0 spaces, 0 members,'],
  ['activity/staff.test.ts', '1 reactions,', '$& 0 votes,'],
  [
    'activity/staff.test.ts',
    '1 bookmarks,',
    '$& 0 muted_threads, 0 shown_less, 0 pins, 0 followed_tags, 0 feed_markers,',
  ],
  [
    'activity/staff.test.ts',
    /(?<='1 users, .*)'/,
    ", 0 reports, 0 reported_contents, 0 decisions, 0 cases, 0 inbox_settings'",
  ],
  // The rest are the corrections that the changelog lists.
  ['activity/staff.test.ts', /'1 users, .*'/, (counts) => counts.replaceAll(/\b(1 \w+)s\b/g, '$1')],
  [
    'activity/log.test.ts',
    "'account.updated 5 null',",
    '$& ...[1, 1, 2].map((number) => `decision.created ${number} moderator`),',
  ],
  ['activity/webhooks.test.ts', 'new Set(TYPES)', "new Set([...TYPES, 'decision.created'])"],
  ['gateway/executors.test.ts', '/"Zm9yLXlvdT', '/"(Zm9yLXlvdT|~)'],
  ['feed/for-you.test.ts', "launchHere(['gateway', ", "$&'activity', "],
  [
    'feed/for-you.test.ts',
    'app.launchGateway(settings)',
    "app.launchGateway({ ...settings, FOR_YOU_RISING_WEIGHT: '0' })",
  ],
  ['feed/for-you.test.ts', '.size).toBe(500)', '.size).toBe(400)'],
  ['feed/for-you.test.ts', "HOURS: '10000'", "$&, FOR_YOU_FEW_ACCOUNTS: '0'"],
  ['graph/names.test.ts', "useApp({ HANDLES: 'wide',", "$& MEDIA_ORIGINS: '*',"],
  ['graph/visibility.test.ts', 'postCount: 1', 'postCount: content ? 1 : 0'],
  ['posts/ways.test.ts', 'post: left, reply: left,', '$& hidesOthersReplies: true,'],
  ['posts/ways.test.ts', 'hidesHostFromAuthor: true,', '$& reply: INSIDERS,'],
  [
    'posts/ways.ts',
    /(?<=own\.reply, .*), seesPost/g,
    ", (v) => v.seesPost && !(v.name === 'signedOut' && v.hidesOthersReplies)",
  ],
  ['posts/mentions-and-tags.test.ts', 'await shy.update({ isPrivate: false });', '$& await app.drain();'],
];

/** They have the ranker, the example subgraphs and the split deployment too. */
const THROUGH_THE_ENDPOINT = ['graph', 'posts', 'feed', 'gateway', 'activity', 'examples', 'scale/split'];
/** Seven more run only as long tests. */
const TESTS_THERE = 623;

/** Patterns for the starts of their titles. */
const LEFT_OUT = [
  // These watch or call release 2's own code in the test's process, or read what no client sees.
  'the store calls for a page do not grow',
  'a page takes no further statement',
  'a post is checked and read once',
  'the same page, asked for several times in one turn',
  'a post, a follow, a reaction, a repost and their undoing',
  'bookmarkedByMe takes one statement',
  'Postgres reads no more rows for 5,000 matches',
  'is not shed as a query .application',
  'is not shed as a query .text',
  'a ranker that cannot be loaded',
  'the graph composes whichever later name',
  'an old name stops matching at once',
  'tune measures on the data',
  'the audit mends what a process of release 1 changes',
  'deleting an account takes its replies and marks',
  'events in any order, repeated and in any batches',
  'one account runs one long read at a time',
  'fills take a few connections',
  // These require what the changelog says has changed.
  'JWKS_URL with no STAFF_CLAIM is warned of',
  'the admin scope makes staff',
  'a gateway with no ACTIVITY_URL',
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
    .filter(({ status }) => status === 'failed');
  expect(
    failed.map(({ title, failureMessages }) => `${title}: ${failureMessages[0]?.slice(0, 300)}`),
  ).toEqual([]);
  expect(numPassedTests).toBe(TESTS_THERE - LEFT_OUT.length);
}, 7_200_000);
