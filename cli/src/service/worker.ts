import { setMaxListeners } from 'node:events';
import {
  consumeLane,
  differencesFound,
  exposeBacklog,
  LANES,
  relay,
  runJob,
  type Platform,
} from '@fanline/platform';
import { scheduledAudit } from '../audit.ts';
import { SUBGRAPHS } from '../subgraphs.ts';

/** Returns the function that stops it, which lets the batches in hand finish. */
export function startWorker(platform: Platform): () => Promise<void> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const handlers = SUBGRAPHS.flatMap((subgraph) => subgraph.handlers);
  const jobs = [relay, scheduledAudit, ...SUBGRAPHS.flatMap((subgraph) => subgraph.jobs)];
  exposeBacklog(platform);
  differencesFound(platform);
  const running = Promise.all([
    ...LANES.map((lane) => consumeLane(platform, lane, handlers, stopping.signal)),
    ...jobs.map((job) => runJob(platform, job, stopping.signal)),
  ]);
  return async () => {
    stopping.abort();
    await running;
  };
}
