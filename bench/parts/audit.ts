import { withTimelines } from '@fanline/feed';
import { cpuMs, endedChildrenMs } from '../cpu.ts';
import { FOLLOWS_EACH } from '../data.ts';
import { secondsOf } from '../load.ts';
import { sidesOf, warm, type Scene } from '../scene.ts';
import { runCommand, type Site } from '../site.ts';
import { realSite } from './real-graph.ts';

interface Pace {
  perSecond: number;
  /** For each account, in the command and the stores together. */
  cpuMs: number;
  percentWithTimeline: number;
}

/** Times the whole command, with its start. It must check every account and find no difference. */
async function timeAudit({ storePids }: Scene['rig'], site: Site): Promise<Pace> {
  await site.drain();
  const userIds = (await site.sql<{ id: bigint }>('SELECT id FROM users')).map(({ id }) => id);
  // Both releases name a timeline's key alike.
  const timelines = (await withTimelines(site.platform, userIds)).length;
  const expected = `Checked ${userIds.length.toLocaleString('en')} accounts. Differences: 0.`;
  const spentMs = (): number => cpuMs(storePids) + endedChildrenMs();
  const msBefore = spentMs();
  const seconds = await secondsOf(async () => {
    const { stdout } = await runCommand(site.checkout, site.settings, ['audit']);
    if (stdout !== expected) throw new Error(`The audit said: ${String(stdout)}`);
  });
  return {
    perSecond: userIds.length / seconds,
    cpuMs: (spentMs() - msBefore) / userIds.length,
    percentWithTimeline: (100 * timelines) / userIds.length,
  };
}

/** `sites` has this checkout's, and then the earlier commit's if that was given. */
async function compareAudits(
  { rig, report }: Pick<Scene, 'rig' | 'report'>,
  work: string,
  sites: Site[],
): Promise<void> {
  const paces: Pace[] = [];
  for (const site of sites) paces.push(await timeAudit(rig, site));
  const [ours, theirs] = paces as [Pace, Pace?];
  report.add(`\`fanline audit\` ${work}`, '# accounts a second; # CPU ms each; #% have a timeline', [
    ours.perSecond,
    ours.cpuMs,
    ours.percentWithTimeline,
  ]);
  if (!theirs) return;
  const ratio = ours.perSecond / theirs.perSecond;
  report.add(
    'The same, beside the earlier commit',
    '#× its # accounts a second; # CPU ms each there; #% have a timeline there',
    [ratio, theirs.perSecond, theirs.cpuMs, theirs.percentWithTimeline],
  );
}

export async function audit(scene: Scene): Promise<void> {
  const sides = sidesOf(scene);
  for (const { fanline, tokens } of sides) await warm(fanline, tokens);
  await compareAudits(
    scene,
    `of ${scene.size.accounts.toLocaleString('en')} accounts with ${FOLLOWS_EACH} follows each`,
    sides.map(({ site }) => site),
  );
}

/** On a graph that has just been imported, so nobody has a timeline. `earlier` is the folder of that checkout. */
export async function auditRealGraph(
  scene: Pick<Scene, 'rig' | 'report'>,
  path: string,
  earlier?: string,
): Promise<void> {
  const sites = [await realSite(scene.rig, 'real_audit', path)];
  if (earlier) sites.push(await realSite(scene.rig, 'real_audit_earlier', path, earlier));
  // An import leaves events, which only a worker finishes.
  for (const site of sites) {
    const server = await site.fanline();
    await site.drain();
    await server.stop();
  }
  await compareAudits(scene, 'of the real graph, with five posts an account', sites);
}
