import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { votesTransfer } from './transfer.ts';

/** Voting and its results. The poll itself is a field of its post, and a vote is a mark. */
export const polls: Feature = {
  name: 'polls',
  sdl,
  resolvers,
  sameForAll: [
    'Post.poll',
    ...['options', 'voterCount', 'isMultiple', 'closesAt', 'isClosed'].map((field) => `Poll.${field}`),
    'PollOption.text',
    'PollOption.voteCount',
  ],
  transfers: [votesTransfer],
};
