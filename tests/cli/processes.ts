import { execa } from 'execa';

async function table() {
  const { stdout } = await execa('ps', ['-A', '-o', 'pid=,ppid=,stat=']);
  const rows = stdout.split('\n').map((line) => line.trim().split(/\s+/));
  // A zombie has ended; in a container, nothing may ever collect it.
  return rows.filter(([, , state]) => !state.startsWith('Z')).map((row) => row.map(Number));
}

export async function descendantsOf(root) {
  const rows = await table();
  const below = (parent) => rows.filter((row) => row[1] === parent).flatMap(([pid]) => [pid, ...below(pid)]);
  return below(root);
}

export const stillRunning = async (pids) =>
  (await table()).map(([pid]) => pid).filter((pid) => pids.includes(pid));
