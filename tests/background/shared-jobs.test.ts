import { runSharedJob } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { useApp } from '../support/app.ts';

const app = useApp({}, { workers: false });

// As Snowflakes do, these lie in bursts that are far apart.
const IDS = [1n, 2n, 3n, 4n, 5n, 1n << 40n, (1n << 40n) + 1n, 1n << 62n, (1n << 62n) + 1n, (1n << 62n) + 2n];
const HOUR_MS = 3_600_000;

const sorted = (ids) => ids.toSorted((a, b) => (a < b ? -1 : 1));

function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open: () => open() });
}

/** Starts a worker on the job `name`, in ranges of three. Its `visited` has the accounts whose visit has ended. */
function startWorker(name, { visit, ids = IDS, ...changes } = {}) {
  const [stopping, visited] = [new AbortController(), []];
  const job = {
    name,
    everyMs: () => HOUR_MS,
    leaseMs: HOUR_MS,
    restRatio: 0,
    rangeSize: 3,
    idsAfter: (_platform, after, take) => Promise.resolve(ids.filter((id) => id > after).slice(0, take)),
    async visit(_platform, userIds, lease) {
      await visit?.(userIds, lease, () => stopping.abort());
      visited.push(...userIds);
    },
    ...changes,
  };
  const ended = runSharedJob(app.platform, job, stopping.signal);
  onTestFinished(() => stopping.abort());
  return { visited, ended, stop: () => (stopping.abort(), ended) };
}

/** Starts a worker, and returns once it is inside its first visit. It stays there until `resume` is opened. */
async function startHeldWorker(name, { visit, ...changes } = {}) {
  const [entered, resume] = [gate(), gate()];
  onTestFinished(() => resume.open());
  const worker = startWorker(name, {
    visit: (...args) => (entered.open(), resume.then(() => visit?.(...args))),
    ...changes,
  });
  await entered;
  return { ...worker, resume };
}

const rangesOf = (name) => app.sql('SELECT due_at FROM jobs WHERE name ^@ $1', `${name}/range/`);
const expireLeases = (name) => app.sql(`UPDATE jobs SET due_at = 'epoch' WHERE name ^@ $1`, `${name}/range/`);
const hasEnded = async (name) =>
  (await app.sql('SELECT FROM jobs WHERE name = $1 AND cursor IS NULL AND due_at > now()', `${name}/pass`))
    .length > 0;
const passEnds = (name) => expect.poll(() => hasEnded(name)).toBe(true);

test('two workers are in different ranges at the same time, and the pass ends with the slower one', async () => {
  const slow = await startHeldWorker('sharing');
  const fast = startWorker('sharing');
  await expect.poll(() => fast.visited).toEqual(IDS.slice(3));
  await fast.stop();
  expect(await hasEnded('sharing')).toBe(false);
  slow.resume.open();
  await passEnds('sharing');
  expect(slow.visited).toEqual(IDS.slice(0, 3));
});

test('each pass visits each account once, however many workers race for it', async () => {
  const ids = Array.from({ length: 60 }, (_, at) => BigInt(at + 1) ** 9n);
  for (let pass = 0; pass < 2; pass++) {
    await app.sql(`UPDATE jobs SET due_at = 'epoch' WHERE name = 'racing/pass'`);
    const workers = [1, 2, 3, 4].map(() => startWorker('racing', { ids }));
    await passEnds('racing');
    await Promise.all(workers.map((worker) => worker.stop()));
    expect(sorted(workers.flatMap(({ visited }) => visited))).toEqual(ids);
  }
});

test('a stalled range is taken over, and its first worker can neither write nor finish it', async () => {
  const moveEpoch = (lease, epoch) =>
    lease.transaction(({ prisma }) => prisma.timelineEpoch.updateMany({ data: { epoch } }));
  let outcome;
  const stalled = await startHeldWorker('stalling', {
    async visit(_ids, lease, stop) {
      outcome = await moveEpoch(lease, 2).catch((error) => error.message);
      stop();
    },
  });
  await expireLeases('stalling');
  const successor = await startHeldWorker('stalling', { visit: (_ids, lease) => moveEpoch(lease, 1) });
  stalled.resume.open();
  await stalled.ended;
  expect(outcome).toContain('lease');
  expect(await rangesOf('stalling')).toHaveLength(1);

  successor.resume.open();
  await passEnds('stalling');
  expect(successor.visited).toEqual(IDS);
  expect(await app.sql('SELECT epoch::int FROM timeline_epoch')).toEqual([{ epoch: 1 }]);
});

test('a range that failed is visited again, with the accounts that it has gained', async () => {
  const failing = {
    ids: IDS.slice(3),
    visit: (_ids, _lease, stop) => (stop(), Promise.reject(new Error('down'))),
  };
  await startWorker('failing', failing).ended;
  await expireLeases('failing');
  const { visited } = startWorker('failing');
  await passEnds('failing');
  expect(visited).toEqual(IDS);
});

test('a worker renews its lease during a long visit', async () => {
  await startHeldWorker('renewing', { leaseMs: 60 });
  const [first] = await rangesOf('renewing');
  await expect.poll(async () => (await rangesOf('renewing'))[0].due_at > first.due_at).toBe(true);
});

test('a pass goes on after a restart', async () => {
  const first = startWorker('restarting', { visit: (_ids, _lease, stop) => stop() });
  await first.ended;
  const second = startWorker('restarting');
  await passEnds('restarting');
  expect([first.visited, second.visited]).toEqual([IDS.slice(0, 3), IDS.slice(3)]);
});
