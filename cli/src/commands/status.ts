import { createRuntime, pause, readBacklog, type Config, type Database } from '@fanline/platform';
import { checkSubgraphs } from '../doctor/subgraphs.ts';
import { FEATURES } from '../features.ts';
import { withDatabase } from './with-stores.ts';

const MOST_SHOWN = 10;

async function report(db: Database, config: Config): Promise<void> {
  const lanes = await readBacklog(db);
  console.log('lane     events  failing  lag');
  for (const { lane, events, failing, lagSeconds } of lanes) {
    console.log(
      `${lane.padEnd(5)} ${String(events).padStart(9)} ${String(failing).padStart(8)}  ${lagSeconds.toFixed(1)} s`,
    );
  }
  const failing = await db.prisma.outbox.findMany({ where: { lastError: { not: null } }, take: MOST_SHOWN });
  for (const { kind, userId, subscriber, attempts, lastError } of failing)
    console.log(
      `failing: ${kind} of u${userId}${subscriber ? ` for ${subscriber}` : ''}, ${attempts + 1} attempts: ${lastError}`,
    );
  for (const feature of FEATURES)
    for (const line of (await feature.status?.(db, config)) ?? []) console.log(line);
  if (config.EXTRA_SUBGRAPHS.length > 0)
    for (const { level, text } of await checkSubgraphs(createRuntime({ ...config, LOG_LEVEL: 'silent' })))
      console.log(`Subgraphs, ${level}: ${text}`);
  if (lanes.every(({ events }) => events === 0)) console.log('Drained.');
}

export const status = ({ wait = false }: { wait?: boolean }): Promise<void> =>
  withDatabase(async (db, config) => {
    for (let polls = 1; wait && (await db.prisma.outbox.findFirst({ select: { id: true } })); polls++) {
      if (polls % 100 === 0) await report(db, config);
      await pause(100);
    }
    await report(db, config);
  });
