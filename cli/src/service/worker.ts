import { once, setMaxListeners } from 'node:events';
import {
  consumeLane,
  defineExpiry,
  exposeBacklog,
  forWorker,
  LANES,
  retryAfterOutages,
  runJob,
  runSharedJob,
  type Platform,
} from '@fanline/platform';
import { differencesFound, scheduledAudit } from '../audit.ts';
import { FEATURES, SUBSCRIBERS, TABLES } from '../features.ts';

/** It takes no work before `mayStart` has resolved. Returns the function that stops it, which lets the batches in hand finish. */
export function startWorker(platform: Platform, mayStart: Promise<void>): () => Promise<void> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const allJobs = [defineExpiry(TABLES), ...FEATURES.flatMap(({ jobs = [] }) => jobs)];
  const allSharedJobs = [scheduledAudit, ...FEATURES.flatMap(({ sharedJobs = [] }) => sharedJobs)];
  exposeBacklog(platform);
  differencesFound(platform);
  const ofWorker = forWorker(platform);
  const work = (): Promise<unknown> =>
    Promise.all([
      ...LANES.map((lane) => consumeLane(ofWorker, lane, SUBSCRIBERS, stopping.signal)),
      retryAfterOutages(platform, stopping.signal),
      ...allJobs.map((job) => runJob(platform, job, stopping.signal)),
      ...allSharedJobs.map((job) => runSharedJob(platform, job, stopping.signal)),
      ...FEATURES.map(async (feature) => feature.work?.(ofWorker, stopping.signal)),
    ]);
  const running = Promise.race([mayStart, once(stopping.signal, 'abort')]).then(() =>
    stopping.signal.aborted ? null : work(),
  );
  return async () => {
    stopping.abort();
    await running;
  };
}
