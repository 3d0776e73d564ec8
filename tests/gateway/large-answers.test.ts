import { connect } from 'node:net';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { sendOver, STREAMS } from '../support/streams.ts';

const app = useApp({ MAX_ANSWER_MB: '1' }, { workers: false });
const aliases = (count, field) => Array.from({ length: count }, (_, at) => `a${at}: ${field}`).join(' ');
/** Each copy adds 0.2 MB to the answer. */
const texts = (copies) =>
  `{ user(handle: "wordy") { posts(first: 100) { edges { node { ${aliases(copies, 'text')} } } } } }`;
const NOW = Date.now();
const codeOf = ({ errors }) => errors?.[0].extensions.code;

beforeAll(() =>
  importRows(app.config, {
    posts: Array.from({ length: 100 }, (_, at) => ({
      author: 'wordy',
      created_at: NOW - 1000 - at,
      text: 'x'.repeat(2000),
    })),
  }),
);

test.each(['HTTP', ...STREAMS])('an answer past MAX_ANSWER_MB is refused (%s)', async (transport) => {
  expect((await sendOver(transport, app.signedOut, texts(4))).data.user.posts.edges).toHaveLength(100);
  expect(codeOf(await sendOver(transport, app.signedOut, texts(6)))).toBe('LIMIT_EXCEEDED');
});

test('a client that reads none of its long answers gets no more of them, until it hangs up', async () => {
  const [reader, other] = await app.signUpAll('reader', 'other');
  const { hostname, port } = new URL(app.url);
  const socket = connect(Number(port), hostname).pause();
  onTestFinished(() => socket.destroy());
  const request = `GET /graphql?query=${encodeURIComponent(texts(4))} HTTP/1.1\r\nhost: test\r\nauthorization: ${reader.headers.authorization}\r\n\r\n`;
  const outcome = async (client) => codeOf(await client.send(texts(1))) ?? 'served';
  await expect.poll(() => (socket.write(request.repeat(25)), outcome(reader))).toBe('LIMIT_EXCEEDED');
  expect(await outcome(other)).toBe('served');
  socket.destroy();
  await expect.poll(() => outcome(reader)).toBe('served');
});

test.each([
  ['of __schema', (count) => aliases(count, '__schema { description }')],
  ['inside it', (count) => `__schema { types { ${aliases(count, 'name')} } }`],
  ['inside __type', (count) => `__type(name: "User") { fields { ${aliases(count, 'name')} } }`],
])('introspection may have five aliases %s', async (_where, selection) => {
  const answers = await Promise.all([5, 6].map((count) => app.signedOut.send(`{ ${selection(count)} }`)));
  expect(answers.map(codeOf)).toEqual([undefined, 'LIMIT_EXCEEDED']);
});
