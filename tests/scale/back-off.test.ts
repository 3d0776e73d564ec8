import { relay } from '@fanline/platform';
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';

const app = useApp({ OUTBOX_RETRY_MS: '1000' }, { workers: false });

test('the wait before a retry doubles with each attempt up to a cap, on every shard', async () => {
  for (const attempts of [0, 1, 2, 3, 40]) {
    await app.sql(
      `INSERT INTO outbox (user_id, kind, lane, payload, due_at, attempts) VALUES ($1, 'any', 'graph', '{}', 'epoch', $2)`,
      attempts,
      attempts,
    );
  }
  await relay.step(app.platform, null);
  const rows = await app.sql('SELECT due_at FROM outbox ORDER BY attempts');
  expect(rows.map((row) => row.due_at - rows[0].due_at + 1000)).toEqual([1000, 2000, 4000, 8000, 30_000]);
});
