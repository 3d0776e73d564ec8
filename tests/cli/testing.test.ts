import { readFileSync } from 'node:fs';
import { startFanline } from 'fanline/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { isListening } from '../../cli/src/local/server-process.ts';
import { Client } from '../support/client.ts';

test('a private Fanline ignores the environment and a DOM’s globals, drains, survives an outage, and leaves nothing running', async () => {
  onTestFinished(() => vi.unstubAllEnvs().unstubAllGlobals());
  // As jsdom and happy-dom replace them.
  for (const name of ['Uint8Array', 'AbortController']) vi.stubGlobal(name, class {});
  vi.stubEnv('DATABASE_URL', 'not even a URL');
  vi.stubEnv('REQUIRE_SIGN_IN', 'on');
  const fanline = await startFanline({ settings: { REACTION_KINDS: 'like,wow' } });
  onTestFinished(() => fanline.stop());

  const [, id] = [
    await fanline.createAccount('heron'),
    await fanline.createAccount('otter', { bio: 'Swims' }),
  ];
  vi.unstubAllGlobals();
  const heron = new Client(fanline.url, { authorization: `Bearer ${await fanline.token('heron')}` });
  await heron.follow({ id });
  const { createPost } = await fanline.request(
    'otter',
    'mutation { createPost(input: { text: "Hello" }) { post { id } } }',
  );
  await heron.mark('react', createPost.post, { kind: 'wow' });
  await fanline.drain();
  expect(await fanline.request('otter', '{ unreadInboxCount }')).toEqual({ unreadInboxCount: 2 });
  expect(await fanline.request(null, '{ user(handle: "otter") { bio followerCount } }')).toEqual({
    user: { bio: 'Swims', followerCount: 1 },
  });

  const STAFF_ONLY = '{ recentPosts { edges { node { text } } } }';
  await expect(fanline.request('heron', STAFF_ONLY)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  for (const credential of [fanline.serviceKey, await fanline.token('agent', { staff: true })])
    expect(
      (await new Client(fanline.url, { authorization: `Bearer ${credential}` }).ask(STAFF_ONLY)).recentPosts
        .edges,
    ).toHaveLength(1);

  await fanline.whileDown(() => expect(heron.feed()).rejects.toThrow('fetch failed'));
  expect(await heron.wholeFeed()).toEqual(['Hello']);

  expect(readFileSync(fanline.logFile, 'utf8')).toContain('serving');

  await fanline.stop();
  await expect(fanline.drain()).rejects.toThrow('This Fanline has stopped');
  const { DATABASE_URL, REDIS_URL, NATS_URL } = fanline.settings;
  for (const url of [fanline.url, DATABASE_URL, REDIS_URL, NATS_URL])
    expect(await isListening(Number(new URL(url).port))).toBe(false);
});

test('a setting that is unknown or wrong is refused by name', async () => {
  await expect(startFanline({ settings: { REACTIONS: 'like' } })).rejects.toThrow(
    "REACTIONS is not one of Fanline's settings",
  );
  await expect(startFanline({ settings: { TIMELINE_CAP: 'many' } })).rejects.toThrow('TIMELINE_CAP: must be');
});
