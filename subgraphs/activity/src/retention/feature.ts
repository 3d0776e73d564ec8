import type { Feature } from '@fanline/platform';
import { expireEvents } from './expire.ts';

/** The end of an event's life in the log, which the log's readers and the receivers of webhooks must both learn of. */
export const retention: Feature = { name: 'retention', jobs: [expireEvents] };
