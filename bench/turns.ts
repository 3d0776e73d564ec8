import { cpuMs } from './cpu.ts';
import { keepBusy, secondsOf, type Operation } from './load.ts';

// Short turns give every contender the same share of the machine's slow and fast moments.
const TURN_SECONDS = 0.3;
// The end of a turn cuts batches of background work short, so many short turns would overstate its cost.
const SETTLING_TURN_SECONDS = 1.5;

export interface Contender {
  operation: Operation;
  /** Every server process that it uses, stores included. */
  pids: number[];
  /** How many operations are in flight, if not the usual 16. */
  atOnce?: number;
  /** Waits for the background work that the operations caused. */
  settle?(): Promise<void>;
}

export interface Cost {
  cpuMs: number;
  perSecond: number;
}

interface Run {
  name: string;
  contender: Contender;
  /** Counts the warm-up too, so that no operation is repeated. */
  started: number;
  total: { operations: number; cpuMs: number; seconds: number };
}

async function takeTurn(run: Run, seconds: number): Promise<void> {
  const { contender, total } = run;
  const cpuBefore = cpuMs(contender.pids);
  total.seconds += await secondsOf(async () => {
    const endsAt = performance.now() + seconds * 1000;
    total.operations += await keepBusy(
      () => contender.operation(run.started++),
      () => performance.now() < endsAt,
      contender.atOnce,
    );
    await contender.settle?.();
  });
  total.cpuMs += cpuMs(contender.pids) - cpuBefore;
}

/**
 * Each contender warms up for `seconds`, and is then measured for `rounds` times as long, in short turns.
 * A cost is the total over all of its measured turns.
 */
export async function inTurns<Name extends string>(
  contenders: Record<Name, Contender>,
  seconds: number,
  rounds = 3,
): Promise<Record<Name, Cost>> {
  const nothing = (): Run['total'] => ({ operations: 0, cpuMs: 0, seconds: 0 });
  const runs = Object.entries<Contender>(contenders).map(([name, contender]): Run => ({
    name,
    contender,
    started: 0,
    total: nothing(),
  }));
  for (const run of runs) {
    await takeTurn(run, seconds);
    run.total = nothing();
  }
  const settles = runs.some(({ contender }) => contender.settle !== undefined);
  const turnSeconds = settles ? SETTLING_TURN_SECONDS : TURN_SECONDS;
  const turns = Math.max(1, Math.round((rounds * seconds) / turnSeconds));
  for (let turn = 0; turn < turns; turn++) for (const run of runs) await takeTurn(run, turnSeconds);
  return Object.fromEntries(
    runs.map(({ name, total }) => [
      name,
      { cpuMs: total.cpuMs / total.operations, perSecond: total.operations / total.seconds },
    ]),
  ) as Record<Name, Cost>;
}
