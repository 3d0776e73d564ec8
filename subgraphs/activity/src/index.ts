import type { Subgraph } from '@fanline/platform';
import { POST_ENTITIES } from '@fanline/posts';
import sdl from '../schema.graphql';
import { backlog } from './backlog/feature.ts';
import { inbox } from './inbox/feature.ts';
import { log } from './log/feature.ts';
import { moderation } from './moderation/feature.ts';
import { retention } from './retention/feature.ts';
import { webhooks } from './webhooks/feature.ts';

export const activity: Subgraph = {
  name: 'activity',
  sdl,
  features: [moderation, inbox, log, webhooks, retention, backlog],
  borrowed: POST_ENTITIES,
};

// What the commands may use.
export { receiversOf, type Receiver } from './webhooks/receivers.ts';
export { replay } from './webhooks/replay.ts';
export { sendTest } from './webhooks/send.ts';
export { describeReceivers } from './webhooks/status.ts';
