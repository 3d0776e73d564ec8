import { runJob } from '@fanline/platform';
import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';

const app = useApp({}, { workers: false });

/** Runs one step of the job, and then stops its worker. */
function runOneStep(step) {
  const stopping = new AbortController();
  const job = {
    name: 'stalling',
    everyMs: () => 100,
    leaseMs: 50,
    restMs: 60_000,
    step: (...args) => (stopping.abort(), step(...args)),
  };
  return runJob(app.platform, job, stopping.signal);
}

test('a worker that stalls past its lease can write neither its position nor its work', async () => {
  const moveEpoch = (lease, epoch) =>
    lease.transaction(({ prisma }) => prisma.timelineEpoch.updateMany({ data: { epoch } }));
  let outcome;
  await runOneStep(async (_platform, _cursor, stale) => {
    await runOneStep(async (_platform, _cursor, current) => {
      await moveEpoch(current, 1);
      return 'of the successor';
    });
    outcome = await moveEpoch(stale, 2).catch((error) => error.message);
    return 'of the stalled worker';
  });
  expect(await app.sql(`SELECT cursor FROM jobs WHERE name = 'stalling'`)).toEqual([
    { cursor: 'of the successor' },
  ]);
  expect([outcome, await app.sql('SELECT epoch::int FROM timeline_epoch')]).toEqual([
    expect.stringContaining('lease'),
    [{ epoch: 1 }],
  ]);
});
