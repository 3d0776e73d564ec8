import { besideEarlier, reportPair } from '../compare.ts';
import { markPulled, ranks } from '../data.ts';
import { REAL_PAGE, realQuery, requireFullPage } from '../real-page.ts';
import { RARE_KIND } from '../rich-data.ts';
import { asking, warmUp, type Scene, type Side } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';

export { readingCold } from '../pages.ts';

const HEAVY_READERS = 50;
const HEAVY_PULLED = 200;
const USERS = 'edges { node { id handle displayName } }';
const MUTING_READERS = 200;
const WORDS = 100;

/** Asks for fields of the most followed account. */
async function askingOfStar({ site, fanline, tokens }: Side, fields: string): Promise<Contender> {
  const query = `{ user(id: "u${await site.idOf(0)}") { ${fields} } }`;
  return asking(fanline, tokens, JSON.stringify({ query }));
}

async function narrowedFeeds({ site, fanline, tokens, report, size }: Scene): Promise<void> {
  await site.import({
    muted_words: ranks(MUTING_READERS).flatMap((user) =>
      ranks(WORDS).map((number) => ({
        user,
        text: `${'abcdefghijklmnopqrst'.slice(Number(number) % 16)}${number}`,
      })),
    ),
  });
  const others = tokens.slice(MUTING_READERS, 2 * MUTING_READERS);
  const contenders = {
    usual: asking(fanline, others, REAL_PAGE),
    muting: asking(fanline, tokens.slice(0, MUTING_READERS), REAL_PAGE),
    rare: asking(fanline, others, realQuery('feed', `kinds: ["${RARE_KIND}"]`)),
  };
  await requireFullPage(contenders.muting);
  await warmUp(Object.values(contenders));
  const { usual, muting, rare } = await inTurns(contenders, size.seconds);
  const beside = (work: string, { cpuMs }: typeof usual, most: number): void =>
    report.within(`${work}, beside a usual page`, 'CPU ms', cpuMs, usual.cpuMs, most);
  beside(`A page with ${WORDS} muted words that match nothing`, muting, 1.3);
  beside('A feed of a kind that 1 post in 1,000 has', rare, 5);
  await site.sql('DELETE FROM muted_words');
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
  await narrowedFeeds(scene);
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
