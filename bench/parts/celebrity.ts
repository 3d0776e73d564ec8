import { encodeCursor } from '@fanline/platform';
import { THRESHOLD } from '../rig.ts';
import { asking, CREATE_POST, type Scene } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';

export async function celebrity({ rig, report, size }: Scene): Promise<void> {
  const site = await rig.site('celebrity');
  function* follows(): Generator<Record<string, unknown>> {
    for (let fan = 0; fan < size.followers; fan++) {
      yield { follower: fan, followee: 'star', created_at: 1.7e9 + fan };
      if (fan < THRESHOLD) yield { follower: fan, followee: 'threshold' };
    }
  }
  await site.import({ follows: follows() });
  await site.sql('VACUUM ANALYZE');
  await site.sql('CHECKPOINT');
  const fanline = await site.fanline();
  const [star, threshold] = [await site.tokens(['star']), await site.tokens(['threshold'])];
  const posting = (tokens: string[]): Contender => ({
    ...asking(fanline, tokens, CREATE_POST),
    settle: () => site.drain(),
  });
  const paging = (after: string | null): Contender =>
    asking(
      fanline,
      star,
      JSON.stringify({
        query: 'query ($after: String) { me { followers(after: $after) { edges { node { handle } } } } }',
        variables: { after },
      }),
    );
  const costs = {
    ...(await inTurns({ star: posting(star), threshold: posting(threshold) }, size.seconds, 7)),
    ...(await inTurns(
      { first: paging(null), last: paging(encodeCursor('user', (1.7e9 + 20) * 1000, 0)) },
      size.seconds,
      7,
    )),
  };
  const followers = size.followers.toLocaleString('en');
  report.within(
    `\`createPost\` and delivery with ${followers} followers, beside an author at the threshold`,
    'CPU ms',
    costs.star.cpuMs,
    costs.threshold.cpuMs,
    1,
  );
  report.add(`The last page of ${followers} followers, and the first`, '# and # CPU ms', [
    costs.last.cpuMs,
    costs.first.cpuMs,
  ]);
  await fanline.stop();
}
