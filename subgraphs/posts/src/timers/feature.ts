import type { Feature } from '@fanline/platform';
import { pollEnded, postExpired } from '../posts/events.ts';
import { actOnDuePosts } from './job.ts';

/** What happens to a post at a set time. */
export const timers: Feature = { name: 'timers', events: [postExpired, pollEnded], jobs: [actOnDuePosts] };
