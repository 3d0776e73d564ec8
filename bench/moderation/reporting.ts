// What one more report of a much reported post costs, and whether others wait for such reports.
import { atRate, latencies, send } from '../load.ts';
import { asking, CREATE_POST, warmUp, type Scene } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';
import { reportBesideCalm, type Stretches } from './beside-calm.ts';
import { MUCH_REPORTED, postOf, UNREPORTED, type Reported } from './reported-data.ts';

const PER_SECOND = { reports: 100, reads: 100, posts: 30 };
const ROUNDS = 3;

export async function reporting({ report, size }: Scene, { site, fanline, tokens }: Reported): Promise<void> {
  // Each report is by an account that has made none, since a repeat would store nothing.
  let reporter = size.followers;
  function reportingPost(number: number): Contender {
    const query = `mutation { report(targetId: "${postOf(number)}", reason: "spam") { targetId } }`;
    return {
      pids: fanline.pids,
      operation: async () =>
        send(fanline.port, String(await site.tokens([reporter++])), JSON.stringify({ query })),
      settle: () => site.drain(),
    };
  }
  const contenders = { much: reportingPost(MUCH_REPORTED), none: reportingPost(UNREPORTED) };
  await warmUp(Object.values(contenders), size.accounts / 10);
  const { much, none } = await inTurns(contenders, size.seconds / 6, 9);
  const work = `A report of a post that has ${size.followers.toLocaleString('en')}, beside one of a post that began with none`;
  report.within(work, 'CPU ms', much.cpuMs, none.cpuMs, 1.2);

  const [reads, posts] = [
    asking(fanline, tokens),
    asking(fanline, tokens.slice(tokens.length / 2), CREATE_POST),
  ];
  await warmUp([reads, posts], size.accounts / 5);
  await site.drain();
  const [ofReads, ofPosts]: [Stretches, Stretches] = [
    { busy: [], calm: [] },
    { busy: [], calm: [] },
  ];
  async function timeOthers(stretch: keyof Stretches): Promise<void> {
    const [read, posted] = await Promise.all([
      atRate(reads.operation, PER_SECOND.reads, size.seconds),
      atRate(posts.operation, PER_SECOND.posts, size.seconds),
    ]);
    ofReads[stretch].push(...read);
    ofPosts[stretch].push(...posted);
  }
  for (let round = 0; round < ROUNDS; round++) {
    await timeOthers('calm');
    await Promise.all([
      timeOthers('busy'),
      atRate(contenders.much.operation, PER_SECOND.reports, size.seconds).then(latencies),
    ]);
    await site.drain();
  }
  reportBesideCalm(
    report,
    `Feed pages while that post gets ${PER_SECOND.reports} reports a second, beside none`,
    ofReads,
    3,
  );
  reportBesideCalm(report, "The same for other accounts' `createPost`", ofPosts, 3);
}
