import { countRouteChanges } from '@fanline/users';
import { defineChoicesTransfer } from '../posts/bulk-choices.ts';
import { threadsGate } from './mutes.ts';

export const mutedThreadsTransfer = defineChoicesTransfer({
  table: 'muted_threads',
  timeColumn: 'thread_muted_at',
  otherTimeHeaders: ['mutedat'],
  gate: threadsGate,
  isOfRoot: true,
  afterwards: (session) =>
    countRouteChanges(session, '(SELECT user_id FROM changes UNION ALL SELECT user_id FROM gone) AS changed'),
});
