import { beforeEach, describe, expect, test } from 'vitest';

import { useApp } from '../support/app.ts';
import { entryText } from '../support/client.ts';
import { open, sendOver, STREAMS } from '../support/streams.ts';

const app = useApp({ FANOUT_THRESHOLD: '2' });
const TEXTS = 'subscription { postAdded { node { text } } }';
const listeners = () => expect.poll(() => app.metric('fanline_feed_listeners'));

async function subscribed(transport, client, query = TEXTS, variables) {
  const before = await app.metric('fanline_feed_listeners');
  const stream = open(transport, client, query, variables);
  await listeners().toBe(before + 1);
  return stream;
}

/** A last post of the reader's own, made once all earlier work is done, marks the end. */
async function noticesUpToNow(stream, reader) {
  await app.drain();
  await reader.post('last');
  const texts = () => stream.results.map(({ data }) => data.postAdded.node.text);
  await expect.poll(texts).toContain('last');
  return texts().filter((text) => text !== 'last');
}

describe.each(STREAMS)('over %s', (transport) => {
  // The subscriptions of one test have ended before the next counts its own.
  beforeEach(() => listeners().toBe(0));

  test('a notice has any selection across subgraphs, for a pushed and a pulled author alike', async () => {
    const [reader, fan, friend, star] = await app.signUpAll('reader', 'fan', 'friend', 'star');
    await Promise.all([reader.follow(friend), reader.follow(star), fan.follow(star)]);
    await app.drain();
    const query = `subscription Live($counts: Boolean = true) { ...Root }
      fragment Root on Subscription { edge: postAdded { cursor node { text author { ...Counts @include(if: $counts) relationship { following } } } } }
      fragment Counts on User { followerCount postCount }`;
    const stream = await subscribed(transport, reader, query);
    for (const author of [friend, star]) await author.post('hello').then(() => app.drain());
    const cursors = (await reader.feed()).edges.map((edge) => edge.cursor).toReversed();
    await expect
      .poll(() => stream.results)
      .toEqual(
        [1, 2].map((followerCount, index) => ({
          data: {
            edge: {
              cursor: cursors[index],
              node: {
                text: 'hello',
                author: { followerCount, postCount: 1, relationship: { following: true } },
              },
            },
          },
        })),
      );
  });

  test('a repost gives one notice, a reply and a backdated post none, and a listener can ask for less', async () => {
    const [reader, ann, bob, stranger] = await app.signUpAll('reader', 'ann', 'bob', 'stranger');
    await Promise.all([reader.follow(ann), reader.follow(bob)]);
    const original = await stranger.post('original');
    await app.drain();
    const edge = '{ repostedBy { handle } node { text } }';
    const all = await subscribed(transport, reader, `subscription { postAdded ${edge} }`);
    const noReposts = await subscribed(
      transport,
      reader,
      `subscription ($on: Boolean = false) { postAdded(reposts: $on) ${edge} }`,
    );
    const runs = await subscribed(
      transport,
      reader,
      `subscription ($kind: String!) { ...F } fragment F on Subscription { postAdded(kinds: [$kind]) ${edge} }`,
      { kind: 'run' },
    );
    for (const friend of [ann, bob]) await friend.mark('repost', original).then(() => app.drain());
    await ann.reply(original, 'reply');
    await app.backendFor(ann).post('backdated', { createdAt: new Date(Date.now() - 1000) });
    await ann.post('plain').then(() => app.drain());
    await ann.post('run', { kind: 'run' });
    const entries = (stream) =>
      expect.poll(() => stream.results.map(({ data }) => entryText(data.postAdded)));
    await entries(all).toEqual([`original via ${ann.handle}`, 'plain', 'run']);
    await entries(noReposts).toEqual(['plain', 'run']);
    await entries(runs).toEqual(['run']);
    const refused = await sendOver(transport, reader, 'subscription { postAdded(kinds: "Run") { cursor } }');
    expect(refused.errors[0].extensions).toMatchObject({ code: 'BAD_USER_INPUT', field: 'kinds' });
  });

  test('a notice obeys the rules at the time it is sent', async () => {
    const [reader, remover, muted, deleter, later, stranger] = await app.signUpAll(
      'reader',
      'remover',
      'muted',
      'deleter',
      'later',
      'stranger',
    );
    await Promise.all([remover, muted, deleter].map((author) => reader.follow(author)));
    await app.drain();
    const stream = await subscribed(transport, reader);
    await app.pauseWorkers();
    await Promise.all([
      remover.post('before removal'),
      muted.post('muted'),
      deleter.post('deleted').then((post) => deleter.deletePost(post)),
    ]);
    await Promise.all([
      remover.act('removeFollower', reader),
      reader.act('mute', muted),
      reader.follow(later),
    ]);
    await Promise.all([
      remover.post('after removal'),
      stranger.post('stranger'),
      later.post('followed later'),
    ]);
    await app.startWorkers();
    expect(await noticesUpToNow(stream, reader)).toEqual(['followed later']);
  });

  test('a repeated event gives no second notice', async () => {
    const reader = await app.signUp('reader');
    const stream = await subscribed(transport, reader);
    await app.pauseWorkers();
    await reader.post('once');
    const [{ id, lane }] = await app.sql('SELECT id, lane FROM outbox');
    const repeat = (copy) => app.platform.bus.enqueue(lane, `copy-${id}-${copy}`, `${reader.rowId}:${id}`);
    await Promise.all([1, 2, 3].map(repeat));
    await Promise.all([app.startWorkers(), app.startWorkers()]);
    await app.drain();
    await repeat(4);
    expect(await noticesUpToNow(stream, reader)).toEqual(['once']);
  });

  test('a subscription needs an account and a valid document', async () => {
    const codeFor = async (client, query = TEXTS) =>
      (await sendOver(transport, client, query)).errors[0].extensions.code;
    expect(await codeFor(app.signedOut)).toBe('UNAUTHENTICATED');
    expect(await codeFor(await app.signIn('nobody'))).toBe('ACCOUNT_REQUIRED');
    expect(await codeFor(await app.signUp(), 'subscription { postAdded { nothing } }')).toBe(
      'GRAPHQL_VALIDATION_FAILED',
    );
    expect(await codeFor(await app.signUp(), 'subscription {')).toBe('GRAPHQL_PARSE_FAILED');
  });

  test('the stream ends when its token expires', async () => {
    const { subject } = await app.signUp();
    const stream = await subscribed(transport, await app.signIn(subject, { seconds: 4 }));
    await expect.poll(() => stream.ended).toBeTruthy();
    const ending = {
      WebSocket: () => stream.ended.code,
      SSE: () => stream.results[0].errors[0].extensions.code,
    };
    expect(ending[transport]()).toBe({ WebSocket: 4403, SSE: 'UNAUTHENTICATED' }[transport]);
  });
});
