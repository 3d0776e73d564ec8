import { defineRowLoader, type Context } from '@fanline/platform';

const loadRow = defineRowLoader<[bigint], { id: bigint; data: string }>(
  {
    name: 'read-account-data',
    text: 'SELECT id, data FROM users WHERE id = ANY($1::bigint[]) AND data IS NOT NULL',
  },
  ({ id }) => [id],
);

export async function loadData(context: Context, id: bigint): Promise<unknown> {
  const row = await loadRow(context, [id]);
  return row && (JSON.parse(row.data) as unknown);
}
