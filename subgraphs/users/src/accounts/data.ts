import { byOwners, defineIdLoader, keptInMemory, perRequestByKey, type Context } from '@fanline/platform';

type Row = { id: bigint; json: string };

/** Whatever changes the account drops this row from memory too. */
function defineJsonLoader(column: string): (context: Context, id: bigint) => Promise<unknown> {
  const select = `SELECT id, ${column} AS json FROM users`;
  const load = keptInMemory(
    'account',
    defineIdLoader(byOwners<Row>(`read-account-${column}`, select, 'id', `AND ${column} IS NOT NULL`)),
  );
  // Aliases may ask for it a hundred times.
  const parseOnce = perRequestByKey<bigint, unknown>();
  return async (context, id) => {
    const row = await load(context, id);
    return row && parseOnce(context, id, () => JSON.parse(row.json));
  };
}

export const loadData = defineJsonLoader('data');
export const loadServerData = defineJsonLoader('server_data');
