import { setMaxListeners } from 'node:events';
import {
  consumeLane,
  exposeBacklog,
  LANES,
  retryAfterOutages,
  runJob,
  type Platform,
} from '@fanline/platform';
import { differencesFound, scheduledAudit } from '../audit.ts';
import { FEATURES, SUBSCRIBERS } from '../features.ts';

/** Returns the function that stops it, which lets the batches in hand finish. */
export function startWorker(platform: Platform): () => Promise<void> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const allJobs = [scheduledAudit, ...FEATURES.flatMap(({ jobs = [] }) => jobs)];
  exposeBacklog(platform);
  differencesFound(platform);
  const running = Promise.all([
    ...LANES.map((lane) => consumeLane(platform, lane, SUBSCRIBERS, stopping.signal)),
    retryAfterOutages(platform, stopping.signal),
    ...allJobs.map((job) => runJob(platform, job, stopping.signal)),
  ]);
  return async () => {
    stopping.abort();
    await running;
  };
}
