import { send } from '../load.ts';
import { asking, CREATE_POST, pick, type Scene } from '../scene.ts';
import { inTurns } from '../turns.ts';

const FOLLOW = 'mutation ($id: ID!) { follow(userId: $id) { me { id } } }';

/** The unit costs of the capacity plan. */
export async function writes({ site, fanline, tokens, report, size }: Scene): Promise<void> {
  const bytesEach = async (table: string, ...beside: string[]): Promise<number> => {
    const sizes = [table, ...beside].map((name) => `pg_total_relation_size('${name}')`).join(' + ');
    return Number(
      (await site.sql<{ bytes: bigint }>(`SELECT (${sizes}) / count(*) AS bytes FROM ${table}`))[0]?.bytes,
    );
  };
  report.add('Postgres, indexes included', '# bytes an account, # a follow, # a post', [
    await bytesEach('users', 'user_keys', 'search_terms'),
    await bytesEach('relationships', 'followers'),
    await bytesEach('posts'),
  ]);

  // The less popular half of the accounts acts, and follows accounts that few follow yet.
  const small = tokens.slice(size.accounts / 2);
  const targets = await site.sql<{ id: bigint }>(
    `SELECT id FROM users WHERE subject::int BETWEEN ${size.accounts / 4} AND ${size.accounts / 2 - 1} ORDER BY id`,
  );
  const follow = (turn: number): Promise<string> => {
    const target = pick(targets, turn + Math.floor(turn / small.length));
    return send(
      fanline.port,
      pick(small, turn),
      JSON.stringify({ query: FOLLOW, variables: { id: `u${target.id}` } }),
    );
  };
  const settle = (): Promise<void> => site.drain();
  const costs = await inTurns(
    {
      '`createPost` by a small account, with its delivery': {
        ...asking(fanline, small, CREATE_POST),
        settle,
      },
      '`follow`, with its background work': { pids: fanline.pids, operation: follow, settle },
    },
    size.seconds,
  );
  for (const [work, { cpuMs, perSecond }] of Object.entries(costs))
    report.add(work, '# CPU ms; # a second', [cpuMs, perSecond]);
}
