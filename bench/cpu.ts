import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;

function statOf(pid: string | number): number[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number);
  } catch {
    // The process ended after it was listed.
    return [];
  }
}

const withChildren = (pids: number[]): string[] =>
  readdirSync('/proc').filter(
    (name) => /^\d+$/.test(name) && (pids.includes(Number(name)) || pids.includes(statOf(name)[1] ?? 0)),
  );

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** User and system time so far of these processes and their children, ended ones included. Linux only. */
export const cpuMs = (pids: number[]): number =>
  sum(withChildren(pids).flatMap((pid) => statOf(pid).slice(11, 15))) * TICK_MS;

function runMsOf(pid: string): number {
  const nsOf = (thread: string): number =>
    parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'));
  try {
    return sum(readdirSync(`/proc/${pid}/task`).map(nsOf)) / 1e6;
  } catch {
    return 0;
  }
}

/** As `cpuMs`, for work of a few milliseconds. It is not rounded to ticks, but it forgets a process that has ended. */
export const exactCpuMs = (pids: number[]): number => sum(withChildren(pids).map(runMsOf));

/** User and system time of the commands that this process has run to their end. */
export const endedChildrenMs = (): number => sum(statOf(process.pid).slice(13, 15)) * TICK_MS;

export const residentMb = (pid: number): number =>
  Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
