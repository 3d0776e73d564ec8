// Damages real cursors and ids, and sends them to the arguments that take one. The server is a process with a capped heap.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { buildSchema, getNamedType, isLeafType, isRequiredArgument } from 'graphql';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { launchApart, SERVING_ROLES } from '../support/launch.ts';
import { cases } from '../support/long.ts';
import { CAPS } from './capped.ts';

const app = useApp({}, { split: false });
const CASES = cases(600);
const schema = buildSchema(readFileSync('schema.graphql', 'utf8'));
const CURSORS = ['after', 'since', 'cursor', 'upTo'];
/** A damaged id can be another real one, and these would then remove what the other cases read. */
const DESTRUCTIVE = /^(erase|delete|block$|setSuspended)/;
const isFuzzed = ({ name, type }) => CURSORS.includes(name) || getNamedType(type).name === 'ID';

let server, targets;

/** One for each argument: who may send it, an operation with `$it` in its place, and real values. */
async function targetsOf(clients, { user, post, list, space, item, head }) {
  const usual = {
    userId: user,
    authorId: user,
    postId: post,
    spaceId: space,
    text: 'r',
    prefix: 'r',
    tag: 'tea',
    reason: 'spam',
  };
  const literals = { close: 'true', isPinned: 'true', isMuted: 'true', input: '{}', options: '[0]' };
  const ways = {
    Query: (field) => `query VARIABLE { ${field} }`,
    Mutation: (field) => `mutation VARIABLE { ${field} }`,
    User: (field) => `query VARIABLE { me { ${field} } }`,
    Post: (field) => `query VARIABLE { post(id: "${post}") { ${field} } }`,
    UserList: (field) => `query VARIABLE { userList(id: "${list}") { ${field} } }`,
  };
  ways.Space = (field) => `query VARIABLE { space(id: "${space}") { ${field} } }`;
  const byTop = (field) => ways.Space(field.replace('feed(', 'feed(order: TOP, '));
  const repliesBy = (order) => [
    'Post',
    (field) => ways.Post(field.replace('replies(', `replies(order: ${order}, `)),
  ];
  const found = [];
  for (const [typeName, wrap] of [
    ...Object.entries(ways),
    ['Space', byTop],
    repliesBy('TOP'),
    repliesBy('NEWEST'),
  ]) {
    for (const { name, args, type, description } of Object.values(schema.getType(typeName).getFields())) {
      const isForStaff =
        typeName === 'Query'
          ? description?.startsWith('For staff') || name === 'moderationCases'
          : name === 'setServerData';
      const client = isForStaff ? clients.staff : clients.reader;
      const valueOf = (arg) =>
        literals[arg.name] ?? JSON.stringify(arg.name === 'id' ? list : (usual[arg.name] ?? 'x'));
      for (const fuzzed of DESTRUCTIVE.test(name) ? [] : args.filter(isFuzzed)) {
        const others = args.filter((arg) => arg !== fuzzed && isRequiredArgument(arg));
        const given = [`${fuzzed.name}: $it`, ...others.map((arg) => `${arg.name}: ${valueOf(arg)}`)];
        const selection =
          fuzzed.name === 'after'
            ? '{ pageInfo { endCursor } }'
            : isLeafType(getNamedType(type))
              ? ''
              : '{ __typename }';
        const query = wrap(`${name}(${given.join()}) ${selection}`).replace(
          'VARIABLE',
          `($it: ${fuzzed.type})`,
        );
        const firstPage = fuzzed.name === 'after' && JSON.stringify(await client.ask(query));
        const own = /"endCursor":"(.*?)"/.exec(firstPage)?.[1] ?? (fuzzed.name === 'upTo' ? head : undefined);
        found.push({ client, query, isCursor: CURSORS.includes(fuzzed.name), own });
      }
    }
  }
  for (const input of [
    'createPost(input: { text: "x", replyToId: $it })',
    'createPost(input: { text: "x", quoteId: $it })',
    'createPost(input: { text: "x", spaceIds: [$it] })',
    'updatePost(input: { id: $it, text: "#tea" })',
    'decide(input: { targetId: $it, action: DISMISS })',
  ])
    found.push({ client: clients.reader, query: `mutation ($it: ID!) { ${input} { __typename } }` });
  const cursors = found.flatMap(({ own }) => own ?? []);
  return found.map((it) => ({
    ...it,
    real: it.own ? [it.own] : it.isCursor ? cursors : [user, post, list, space, item],
  }));
}

beforeAll(async () => {
  server = await launchApart(SERVING_ROLES, {
    ...app.settings,
    NODE_OPTIONS: `--max-old-space-size=${CAPS.megabytes}`,
  });
  const [reader, rival, stranger] = await app.signUpAll('reader', 'rival', 'stranger');
  await Promise.all([
    reader.follow(rival),
    rival.follow(reader),
    rival.follow(stranger),
    stranger.post('by another'),
  ]);
  const space = await reader.makeSpace('runners', { isListed: true });
  const post = await reader.postIn(space, '#tea', { audience: 'PUBLIC' });
  await Promise.all([
    rival.reply(post, 'yes'),
    rival.mark('repost', post),
    reader.mark('react', post),
    rival.report(post),
  ]);
  const [asker, blocked, muted] = await app.signUpAll('asker', 'blocked', 'muted');
  await Promise.all([reader.act('block', blocked), reader.act('mute', muted), reader.setCloseFriend(rival)]);
  await Promise.all([
    reader.mark('bookmark', post),
    reader.update({ isPrivate: true }).then(() => asker.follow(reader)),
  ]);
  await app.drain();
  const list = await reader.makeList('all', rival, reader);
  await app.drain();
  const [{ node: item }] = await reader.edges('inbox LIST()', 'node { id }');
  const onServer = ({ headers }) => new Client(`${server.url}/graphql`, headers);
  targets = await targetsOf(
    { reader: onServer(reader), staff: onServer(app.staff) },
    {
      user: stranger.id,
      post: post.id,
      list: list.id,
      space: space.id,
      item: item.id,
      // The server still takes a plain one, and damage to a sealed one would not reach its parser.
      head: Buffer.from(`inbox-head:${reader.rowId}:1:0,3`).toString('base64url'),
    },
  );
});
afterAll(() => server.stop());

const nearPowers = fc
  .tuple(fc.constantFrom(15n, 31n, 32n, 42n, 48n, 53n, 62n, 63n, 64n), fc.bigInt(-2n, 1n))
  .map(([power, off]) => String(2n ** power + off));
const parts = fc.oneof(
  { arbitrary: nearPowers, weight: 3 },
  fc.bigInt(0n, 2n ** 63n).map(String),
  fc.constantFrom(
    '',
    '0',
    '-1',
    '01',
    '1.5',
    '1e3',
    ' 1',
    '0x1',
    'NaN',
    '١',
    '\0',
    '%',
    '\\',
    ':',
    '_',
    '9'.repeat(5000),
  ),
  fc.string({ unit: 'binary' }),
);

/** Replaces one of the runs of digits or letters. */
function damaged(text, place, part) {
  const runs = [...text.matchAll(/\d+|[^\d:_]+/g)];
  const { 0: run, index } = runs[place % runs.length];
  return text.slice(0, index) + part + text.slice(index + run.length);
}

test(
  'a damaged cursor or id gets an answer or a refusal, and never a server error',
  async () => {
    const codes = new Set();
    const changes = fc.array(fc.tuple(fc.nat(11), parts), { minLength: 1, maxLength: 2 });
    await fc.assert(
      fc.asyncProperty(
        fc.noBias(fc.nat(targets.length - 1)),
        fc.nat(99),
        changes,
        async (at, choice, all) => {
          const { client, query, isCursor, real } = targets[at];
          const start = Buffer.from(real[choice % real.length], isCursor ? 'base64url' : 'utf8').toString();
          const text = all.reduce((soFar, change) => damaged(soFar, ...change) || 'x', start);
          const it = isCursor ? Buffer.from(text).toString('base64url') : text;
          const { errors } = await client.send(query, { it }, AbortSignal.timeout(CAPS.ms));
          const code = errors?.[0].extensions.code ?? 'none';
          expect(code, `${query} with ${JSON.stringify(text)}`).toMatch(
            /^(none|BAD_USER_INPUT|EXPIRED_CURSOR|NOT_FOUND|FORBIDDEN)$/,
          );
          codes.add(code);
        },
      ),
      CASES,
    );
    expect([...codes]).toEqual(expect.arrayContaining(['none', 'BAD_USER_INPUT', 'NOT_FOUND']));
    expect(server.log).toBe('');
  },
  CASES.numRuns * 200,
);
