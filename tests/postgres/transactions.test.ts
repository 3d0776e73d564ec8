import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { until } from '../support/launch.ts';
import { hold, untilWaiting } from '../support/locks.ts';

const app = useApp({}, { workers: false });

const insertJob = { name: 'insert-job', text: 'INSERT INTO jobs (name, due_at) VALUES ($1, now())' };
const stored = async (prefix) =>
  (await app.sql('SELECT name FROM jobs WHERE name ^@ $1 ORDER BY 1', prefix)).map(({ name }) => name);

/** Writes one row each way, and checks that each way sees the other's. */
async function writeBothWays(tx, prefix) {
  await tx.prisma.job.create({ data: { name: `${prefix}-prisma`, dueAt: new Date() } });
  await tx.query(insertJob, `${prefix}-statement`);
  expect(await tx.prisma.job.count({ where: { name: { startsWith: prefix } } })).toBe(2);
  expect(await tx.query({ text: 'SELECT FROM jobs WHERE name ^@ $1' }, prefix)).toHaveLength(2);
}

test('Prisma calls and named statements commit together or not at all, in many transactions at once', async () => {
  const names = Array.from({ length: 20 }, (_, index) => `mixed${index + 10}`);
  const isKept = (name) => Number(name.at(-1)) % 2 === 0;
  await Promise.allSettled(
    names.map((name) =>
      app.platform.db.transaction(async (tx) => {
        await writeBothWays(tx, name);
        if (!isKept(name)) throw new Error('refused');
      }),
    ),
  );
  expect(await stored('mixed')).toEqual(
    names.filter(isKept).flatMap((name) => [`${name}-prisma`, `${name}-statement`]),
  );
});

test('a statement after the time limit fails, and does not run on a connection that other work has', async () => {
  const isOpen = async (pid) =>
    (await app.sql('SELECT FROM pg_stat_activity WHERE pid = $1 AND xact_start IS NOT NULL', pid)).length > 0;
  const late = app.platform.db.transaction(
    async (tx) => {
      const [{ pid }] = await tx.query({ text: 'SELECT pg_backend_pid() AS pid' });
      await until(async () => !(await isOpen(pid)));
      await tx.query(insertJob, 'late');
    },
    { timeout: 200 },
  );
  await expect(late).rejects.toThrow(/has ended|expired/);
  expect(await stored('late')).toEqual([]);
});

test('a statement commits together with its locks or not at all, whether or not it is prepared yet', async () => {
  const commit = (first, last) => app.platform.db.commitAfter([[insertJob, first]], [insertJob, last]);
  for (const round of ['new', 'prepared']) {
    await commit(`${round}-1`, `${round}-2`);
    await expect(commit(`${round}-3`, `${round}-1`)).rejects.toThrow('duplicate key');
    await expect(commit(`${round}-1`, `${round}-4`)).rejects.toThrow('duplicate key');
    expect(await stored(round)).toEqual([`${round}-1`, `${round}-2`]);
  }
});

test('a statement sees what was committed while it waited for its lock', async () => {
  const lock = { name: 'lock-for-test', text: 'SELECT pg_advisory_xact_lock($1)' };
  const read = { name: 'read-job', text: 'SELECT name FROM jobs WHERE name = $1' };
  for (const name of ['waited-new', 'waited-prepared']) {
    const { client } = await hold(app, 'SELECT pg_advisory_xact_lock(1)');
    const reading = app.platform.db.commitAfter([[lock, 1n]], [read, name]);
    await untilWaiting(app);
    await client.query(insertJob.text, [name]);
    await client.query('COMMIT');
    expect(await reading).toEqual([{ name }]);
  }
});
