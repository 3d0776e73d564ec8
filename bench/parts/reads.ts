import { dropTimelines } from '@fanline/feed';
import { ID_TIME_SHIFT } from '@fanline/platform';
import { postCursor } from '@fanline/posts';
import { importRows } from '../../cli/src/transfer/import.ts';
import { markPulled, ranks } from '../data.ts';
import { send } from '../load.ts';
import { asking, FEED, feedQuery, pick, type Scene } from '../scene.ts';
import { inTurns } from '../turns.ts';

const HEAVY_READERS = 50;
const HEAVY_PULLED = 200;

export async function reads({ site, fanline, tokens, report, size }: Scene): Promise<void> {
  const star = `u${await site.idOf(0)}`;
  const query = (fields: string): string =>
    JSON.stringify({ query: `{ user(id: "${star}") { ${fields} } }` });
  const weeksAgo = postCursor({ id: BigInt(Date.now() - 20 * 86_400_000) << ID_TIME_SHIFT, authorId: 0n });
  const coldIds = await Promise.all(ranks(200).map((subject) => site.idOf(subject)));
  const cold = async (turn: number): Promise<string> => {
    await dropTimelines(site.platform, [String(pick(coldIds, turn))]);
    return send(fanline.port, pick(tokens.slice(0, coldIds.length), turn), FEED);
  };
  const costs = await inTurns(
    {
      '`follows`': asking(fanline, tokens, query(`follows(userId: "u${await site.idOf(1)}")`)),
      'A page of 20 followers': asking(
        fanline,
        tokens,
        query('followers { edges { node { id handle displayName } } }'),
      ),
      'A cold feed page, with its fill': { pids: fanline.pids, operation: cold },
      'A feed page below the floor': asking(fanline, tokens, feedQuery(weeksAgo)),
    },
    size.seconds / 2,
  );
  for (const [work, { cpuMs, perSecond }] of Object.entries(costs))
    report.add(work, '# CPU ms; # a second', [cpuMs, perSecond]);
}

/** Its import makes every timeline miss, so it runs after the other parts on the base data. */
export async function heavyReader({ site, fanline, tokens, report, size }: Scene): Promise<void> {
  const subjects = Array.from({ length: HEAVY_READERS }, (_, index) => `heavy_${index}`);
  const followed = ranks(size.accounts / 2);
  await importRows(site.config, {
    follows: subjects.flatMap((follower) => followed.map((followee) => ({ follower, followee }))),
  });
  const [last] = await site.sql<{ followers: bigint }>(
    `SELECT sum(count) AS followers FROM follower_counts GROUP BY user_id ORDER BY 1 DESC OFFSET ${HEAVY_PULLED - 1} LIMIT 1`,
  );
  await markPulled(site, Number(last?.followers));
  await site.sql('VACUUM ANALYZE');
  const [heavy, usual] = [await site.tokens(subjects), tokens.slice(-HEAVY_READERS)];
  const costs = await inTurns(
    { heavy: asking(fanline, heavy), usual: asking(fanline, usual) },
    size.seconds / 2,
  );
  report.within(
    `A reader with ${followed.length.toLocaleString('en')} follows, 200 of them pulled, beside one with 200`,
    'CPU ms',
    costs.heavy.cpuMs,
    costs.usual.cpuMs,
    3,
  );
}
