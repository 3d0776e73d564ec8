// Makes sure that a process serves the right database, even if that is down at its start or is replaced later.
import {
  isOutage,
  pause,
  RENEW_CLAIM_MS,
  renewClaim,
  requireMigrated,
  requireOwnPrefix,
  UsageError,
  type Platform,
} from '@fanline/platform';
import { FEATURES } from '../features.ts';
import { MIGRATIONS } from '../files.ts';

export interface Watch {
  /** Rejects if the database was down at the start, and has since turned out to be wrong. */
  ended: Promise<void>;
  stop(): Promise<void>;
}

/** Throws if the database is wrong. */
export async function watchDatabase(platform: Platform): Promise<Watch> {
  let isChecked = false;
  let knownRun: string | undefined;
  const look = async (): Promise<void> => {
    if (!isChecked) {
      await requireMigrated(platform.config, MIGRATIONS);
      await requireOwnPrefix(platform, { isTaking: true });
      isChecked = true;
    }
    const run = await renewClaim(platform);
    if (run !== knownRun) for (const feature of FEATURES) await feature.onDatabaseRun?.(platform, run);
    knownRun = run;
  };
  await look().catch((err: unknown) => {
    if (!isOutage(err)) throw err;
    platform.log.warn({ err }, isChecked ? 'Postgres takes no writes' : 'Postgres is unreachable');
  });

  const stopping = new AbortController();
  const keepLooking = async (): Promise<void> => {
    for (
      await pause(RENEW_CLAIM_MS, stopping.signal);
      !stopping.signal.aborted;
      await pause(RENEW_CLAIM_MS, stopping.signal)
    )
      await look().catch((error: unknown) => {
        if (error instanceof UsageError) throw error;
      });
  };
  const ended = keepLooking();
  const quietEnd = ended.catch(() => {});
  return { ended, stop: () => (stopping.abort(), quietEnd) };
}
