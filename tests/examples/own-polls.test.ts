// tests/fixtures/polls is the manual's example subgraph of release 2, which had no polls of its own. Never edit it.
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { startApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { startExample } from './example-subgraph.ts';

const POLL = 'poll { myVote options { label votes } }';

test("an app's own polls keep working, in place of the built-in ones", async () => {
  const port = await freePort();
  const app = await startApp({ EXTRA_SUBGRAPHS: `polls=http://127.0.0.1:${port}/` });
  onTestFinished(await startExample(app, 'tests/fixtures/polls', 'myPolls', { POLLS_PORT: String(port) }));
  const [reader, author] = await readerFollowing(app, 'author');
  const stranger = await app.signUp('stranger');
  await author.post('no poll', { kind: 'poll', data: { options: 'tea' } });
  const post = await author.post('Which?', {
    kind: 'poll',
    data: { options: ['tea', 'coffee'] },
    audience: 'FOLLOWERS',
  });
  await app.drain();
  const vote = (client, label) =>
    client.ask(`mutation { vote(postId: "${post.id}", label: "${label}") { text ${POLL} } }`);

  await Promise.all([vote(reader, 'coffee'), vote(author, 'tea')]);
  const poll = {
    myVote: 'tea',
    options: [
      { label: 'tea', votes: 2 },
      { label: 'coffee', votes: 0 },
    ],
  };
  expect(await vote(reader, 'tea')).toEqual({ vote: { text: 'Which?', poll } });
  expect(await reader.edges('feed LIST(kinds: "poll")', `node { ${POLL} }`)).toEqual([
    { node: { poll } },
    { node: { poll: null } },
  ]);
  const quote = await reader.post('', { quoteId: post.id });
  expect(await stranger.viewPost(quote, `quoted { ${POLL} }`)).toEqual({ quoted: null });
  for (const [client, label, code] of [
    [stranger, 'tea', 'NOT_FOUND'],
    [reader, 'milk', 'BAD_USER_INPUT'],
    [app.signedOut, 'tea', 'FORBIDDEN'],
  ])
    await expect(vote(client, label)).rejects.toMatchObject({ code });

  const myPolls = async (client) => (await client.ask('{ myPolls { text } }')).myPolls;
  expect(await myPolls(reader)).toEqual([{ text: 'Which?' }]);
  await reader.act('unfollow', author);
  expect(await myPolls(reader)).toEqual([]);
  await reader.deleteAccount();
  await expect.poll(async () => (await author.viewPost(post, POLL)).poll.options[0].votes).toBe(1);
  await expect(author.post('Ours', { poll: { options: ['a', 'b'] } })).rejects.toThrow(
    '"poll" is not defined',
  );
  expect(await author.ask('{ __type(name: "PollInput") { name } }')).toEqual({ __type: null });
  expect((await app.cli(['status'])).stdout).toContain('Subgraphs, ok: polls composes');
});
