import { dropTimelines } from '@fanline/feed';
import { ID_TIME_SHIFT } from '@fanline/platform';
import { postCursor } from '@fanline/posts';
import { besideEarlier, reportPair } from '../compare.ts';
import { markPulled, ranks } from '../data.ts';
import { send } from '../load.ts';
import { asking, FEED, feedQuery, pick, type Scene, type Side } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';

const HEAVY_READERS = 50;
const HEAVY_PULLED = 200;
const USERS = 'edges { node { id handle displayName } }';
const COLD_READERS = 200;

/** Asks for fields of the most followed account. */
async function askingOfStar({ site, fanline, tokens }: Side, fields: string): Promise<Contender> {
  const query = `{ user(id: "u${await site.idOf(0)}") { ${fields} } }`;
  return asking(fanline, tokens, JSON.stringify({ query }));
}

export async function readingCold({ site, fanline }: Side): Promise<Contender> {
  const ids = await Promise.all(ranks(COLD_READERS).map((subject) => site.idOf(subject)));
  const readers = await site.tokens(ranks(COLD_READERS));
  const operation = async (turn: number): Promise<string> => {
    await dropTimelines(site.platform, [String(pick(ids, turn))]);
    return send(fanline.port, pick(readers, turn), FEED);
  };
  return { pids: fanline.pids, operation };
}

export async function reads(scene: Scene): Promise<void> {
  const { site, report, size } = scene;
  const costs = await inTurns(
    {
      '`follows`': await askingOfStar(scene, `follows(userId: "u${await site.idOf(1)}")`),
      'A page of 20 followers': await askingOfStar(scene, `followers { ${USERS} }`),
    },
    size.seconds / 2,
  );
  for (const [work, { cpuMs, perSecond }] of Object.entries(costs))
    report.add(work, '# CPU ms; # a second', [cpuMs, perSecond]);

  const known = await besideEarlier(scene, (side) => askingOfStar(side, `followersYouKnow { ${USERS} }`));
  reportPair(report, 'A page of `followersYouKnow`', known);
  reportPair(report, 'A cold feed page, with its fill', await besideEarlier(scene, readingCold));
  const after = postCursor({ id: BigInt(Date.now() - 20 * 86_400_000) << ID_TIME_SHIFT, authorId: 0n });
  const deep = await besideEarlier(scene, ({ fanline, tokens }) =>
    asking(fanline, tokens, feedQuery({ after })),
  );
  reportPair(report, 'A feed page below the floor', deep);
}

/** Its import makes every timeline miss, so it runs after the other parts on the base data. */
export async function heavyReader({ site, fanline, tokens, report, size }: Scene): Promise<void> {
  const subjects = Array.from({ length: HEAVY_READERS }, (_, index) => `heavy_${index}`);
  const followed = ranks(size.accounts / 2);
  await site.import({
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
