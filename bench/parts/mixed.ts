import { residentMb } from '../cpu.ts';
import { atRate, percentile, send, Shed, type Operation, type Outcome } from '../load.ts';
import { asking, CREATE_POST, FEED, pick, type Scene } from '../scene.ts';
import { inTurns } from '../turns.ts';

const WRITE_EVERY = 20;

/** 95% feed reads; the writes are posts and follows in equal parts. */
export async function mixed({ site, fanline, tokens, report, size }: Scene): Promise<void> {
  const ids = (await site.sql<{ id: bigint }>('SELECT id FROM users ORDER BY subject::int')).map(
    ({ id }) => `u${id}`,
  );
  let writes = 0;
  const operation: Operation = (turn) => {
    if (turn % WRITE_EVERY !== 0) return send(fanline.port, pick(tokens, turn), FEED);
    const who = (++writes * 7919) % tokens.length;
    const variables = { id: ids[(who + 1 + (writes % (ids.length - 1))) % ids.length] };
    const follow = JSON.stringify({
      query: 'mutation ($id: ID!) { follow(userId: $id) { me { id } } }',
      variables,
    });
    return send(fanline.port, String(tokens[who]), writes % 2 ? CREATE_POST : follow);
  };
  const { peak } = await inTurns(
    { peak: { operation, pids: fanline.pids, settle: () => site.drain() } },
    size.seconds,
  );
  report.add('Mixed load at its peak', '# CPU ms; # a second', [peak.cpuMs, peak.perSecond]);

  const memory: number[] = [];
  const sampling = setInterval(() => memory.push(residentMb(Number(fanline.pids[0]))), size.soakSeconds * 10);
  const outcomes = await atRate(operation, peak.perSecond / 2, size.soakSeconds).finally(() =>
    clearInterval(sampling),
  );
  const p95 = percentile(
    outcomes.filter(({ turn }) => turn % WRITE_EVERY !== 0).map(({ ms }) => ms),
    0.95,
  );
  const errors = outcomes.filter(({ error }) => error).length;
  const [early, late] = [percentile(memory.slice(10, 30), 0.5), percentile(memory.slice(-20), 0.5)];
  report.add(
    `Mixed load at half of that, for ${size.soakSeconds} s`,
    `feed p95 # ms; ${errors} errors; # MB early, # MB late`,
    [p95, early, late],
    {
      words: 'under 200 ms, no errors, flat memory',
      isMet: p95 < 200 && errors === 0 && late < 1.1 * early,
    },
  );
  await site.drain();
}

export async function overload({ fanline, tokens, report, size }: Scene): Promise<void> {
  const reading = asking(fanline, tokens);
  const { peak } = await inTurns({ peak: reading }, size.seconds, 1);
  const startedAt = performance.now();
  const outcomes = await atRate(reading.operation, 2 * peak.perSecond, 10 * size.seconds);
  const seconds = (performance.now() - startedAt) / 1000;
  for (const { error } of outcomes) if (error && !(error instanceof Shed)) throw error;
  const shed = outcomes.filter(({ error }) => error);
  const p95 = (some: Outcome[]): number =>
    percentile(
      some.map(({ ms }) => ms),
      0.95,
    );
  // The surge opens its connections at its start, and they wait to be accepted.
  const later = outcomes.filter(({ turn }) => turn >= outcomes.length / 2);
  report.add(
    'Feed reads arriving at twice the peak',
    '#% of the peak served, #% refused; p95 # ms over all; in the second half # ms served, # ms refused',
    [
      (100 * (outcomes.length - shed.length)) / seconds / peak.perSecond,
      (100 * shed.length) / outcomes.length,
      p95(outcomes),
      p95(later.filter(({ error }) => !error)),
      p95(later.filter(({ error }) => error)),
    ],
  );
}
