import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { texts } from '../support/client.ts';
import { launchHere } from '../support/launch.ts';

describe('the default ranker', () => {
  const app = useApp();

  test('lets authors take turns within the same page', async () => {
    const [reader, loud, quiet] = await app.signUpAll('reader', 'loud', 'quiet');
    await Promise.all([reader.follow(loud), reader.follow(quiet)]);
    await quiet.postMany('quiet', 2);
    await loud.postMany('loud', 3);
    await app.drain();
    const [newest, ranked] = [
      await reader.feed({ first: 4 }),
      await reader.feed({ first: 4, order: 'RANKED' }),
    ];
    expect(texts(ranked)).toEqual(['loud 3', 'quiet 2', 'loud 2', 'loud 1']);
    expect([ranked.pageInfo, ranked.headCursor]).toEqual([newest.pageInfo, newest.headCursor]);
  });

  test('a ranker that cannot be loaded stops the start', async () => {
    await expect(launchHere(['feed'], { ...app.settings, RANKER: 'missing.js' })).rejects.toThrow(
      /^RANKER: /,
    );
  });
});

describe('a ranker of the app', () => {
  const app = useApp({ RANKER: fileURLToPath(new URL('ranker.js', import.meta.url)) });
  const rankedWith = async (way) => {
    const reader = await app.signUp();
    for (const text of ['oldest', 'middle', way]) await reader.post(text);
    return () => reader.feed({ order: 'RANKED' }).then(texts);
  };

  test.each(['reverse', 'tamper'])('orders the page and cannot change its posts (%s)', async (way) => {
    await expect.poll(await rankedWith(way)).toEqual(['oldest', 'middle', way]);
  });

  test.each(['throw', 'hang', 'drop', 'repeat', 'invent', 'nothing'])(
    'gives way to newest first when it fails (%s)',
    async (way) => {
      const read = await rankedWith(way);
      const failures = await app.growth('fanline_ranker_failures_total', async () =>
        expect(await read()).toEqual([way, 'middle', 'oldest']),
      );
      expect(failures).toBe(1);
    },
  );
});
