import { once } from 'node:events';
import { pause } from '@fanline/platform';
import { residentMb } from '../cpu.ts';
import { listen } from '../listen.ts';
import { atRate, percentile, percentileMs, Shed } from '../load.ts';
import { pick, type Scene } from '../scene.ts';
import { isRead, mixedAtPeak } from './mixed.ts';

const LISTENERS_PER_SECOND = 20;
const LONGEST_STAY_SECONDS = 20;
const SAMPLES = 100;

/** A listener subscribes and stays for a while. Then every other one closes its socket, and the rest are cut off. */
async function visit({ fanline, tokens, size }: Scene, turn: number, onNotice: () => void): Promise<void> {
  const socket = await listen(fanline.port, pick(tokens, turn), onNotice);
  const longest = Math.min(LONGEST_STAY_SECONDS, size.soakSeconds / 4);
  await pause((1000 * longest * (1 + (turn % 19))) / 19);
  if (socket.readyState !== socket.OPEN) throw new Error('The server closed a socket');
  if (turn % 2) socket.close(1000);
  else socket.terminate();
  await once(socket, 'close');
}

export async function soak(scene: Scene): Promise<void> {
  const { site, fanline, report, size } = scene;
  const { operation, peak } = await mixedAtPeak(scene);
  const memory: number[] = [];
  const sampling = setInterval(
    () => memory.push(residentMb(Number(fanline.pids[0]))),
    (1000 * size.soakSeconds) / SAMPLES,
  );
  let notices = 0;
  const [outcomes, visits] = await Promise.all([
    atRate(operation, peak.perSecond / 2, size.soakSeconds).finally(() => clearInterval(sampling)),
    atRate((turn) => visit(scene, turn, () => notices++), LISTENERS_PER_SECOND, size.soakSeconds),
  ]);
  const p95 = percentileMs(
    outcomes.filter(({ turn }) => isRead(turn)),
    0.95,
  );
  const failures = [...outcomes, ...visits].filter(({ error }) => error);
  const others = failures.filter(({ error }) => !(error instanceof Shed));
  for (const message of new Set(others.map(({ error }) => String(error))))
    console.error('In the soak:', message);
  const fifth = (from: number): number =>
    percentile(memory.slice(from * memory.length).slice(0, memory.length / 5), 0.5);
  // Earlier parts may leave memory to be given back, which would hide growth; so the middle counts too.
  const [early, middle, late] = [fifth(0.1), fifth(0.4), fifth(0.8)];
  report.add(
    `Mixed load at half its peak for ${size.soakSeconds.toLocaleString('en')} s, while ${visits.length.toLocaleString('en')} listeners come and go`,
    `# a second; feed p95 # ms; ${notices.toLocaleString('en')} notices; ${failures.length - others.length} refused, ${others.length} other errors; # MB early, # MB midway, # MB late`,
    [peak.perSecond / 2, p95, early, middle, late],
    {
      words: 'under 200 ms, no errors, flat memory',
      isMet: p95 < 200 && failures.length === 0 && late < 1.1 * Math.min(early, middle),
    },
  );
  await site.drain();
}
