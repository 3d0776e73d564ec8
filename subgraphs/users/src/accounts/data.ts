import { defineRowLoader, perRequestByKey, type Context } from '@fanline/platform';

const loadRow = defineRowLoader<[bigint], { id: bigint; data: string }>(
  {
    name: 'read-account-data',
    text: 'SELECT id, data FROM users WHERE id = ANY($1::bigint[]) AND data IS NOT NULL',
  },
  ({ id }) => [id],
);

/** Aliases may ask for it a hundred times. */
const parseOnce = perRequestByKey<bigint, unknown>();

export async function loadData(context: Context, id: bigint): Promise<unknown> {
  const row = await loadRow(context, [id]);
  return row && parseOnce(context, id, () => JSON.parse(row.data));
}
