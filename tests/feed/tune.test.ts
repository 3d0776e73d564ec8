import { expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';

const app = useApp({}, { workers: false });

test('tune measures on the data and leaves nothing behind', async () => {
  expect(await app.cli(['tune'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no follows'),
  });
  await importRows(app.config, {
    follows: Array.from({ length: 150 }, (_, fan) => ({ follower: fan, followee: 'star' })),
  });
  const { stdout } = await app.cli(['tune']);
  expect(stdout).toMatch(/^ +100 +1 .*\n +200 +0 /m);
  expect(stdout).toMatch(/Recommended: FANOUT_THRESHOLD=\d+/);
  expect(await app.platform.redis.keys(`${app.config.STORE_PREFIX}:t:*`)).toEqual([]);
});
