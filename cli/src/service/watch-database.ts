// Makes sure that a process serves the right database, even if a store is down at its start or the database is replaced later.
import {
  Claim,
  isOutage,
  pause,
  readDatabaseRun,
  RENEW_CLAIM_MS,
  requireMigrated,
  unlessOutage,
  UsageError,
  type Platform,
} from '@fanline/platform';
import { FEATURES } from '../features.ts';
import { MIGRATIONS } from '../files.ts';

export interface Watch {
  /** Rejects if a store was down at the start, and has since shown that the process must not run. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

/** Throws if the database is wrong. `onChecked` is called once it is known to be right. */
export async function watchDatabase(platform: Platform, onChecked: () => void): Promise<Watch> {
  const claim = new Claim(platform);
  let isChecked = false;
  let knownRun: string | undefined;
  const tellFeatures = async (run: string): Promise<void> => {
    for (const feature of FEATURES) await feature.onDatabaseRun?.(platform, run);
    knownRun = run;
  };
  const look = async (): Promise<void> => {
    if (!isChecked) await requireMigrated(platform.config, MIGRATIONS);
    // This comes first, so that a copy which waits for the claim trusts none of its original's timelines meanwhile.
    const run = await readDatabaseRun(platform);
    if (run !== knownRun) await unlessOutage(tellFeatures(run));
    await claim.renew();
    if (!isChecked) onChecked();
    isChecked = true;
  };
  await look().catch((err: unknown) => {
    if (!isOutage(err)) throw err;
    platform.log.warn({ err }, 'Postgres is unreachable');
  });

  const stopping = new AbortController();
  const keepLooking = async (): Promise<void> => {
    for (;;) {
      await pause(RENEW_CLAIM_MS, stopping.signal);
      if (stopping.signal.aborted) return;
      await look().catch((err: unknown) => {
        if (err instanceof UsageError) throw err;
        if (!isOutage(err)) platform.log.warn({ err }, 'could not check the database');
      });
    }
  };
  const ended = keepLooking();
  const quietEnd = ended.catch(() => {});
  return { ended, stop: () => (stopping.abort(), quietEnd) };
}
