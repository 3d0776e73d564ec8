// The type POLL_ENDED: an item for each voter.
import type { Event } from '@fanline/platform';
import { isBallot, loadMarks, markIndexed, pollEnded, readVoters } from '@fanline/posts';
import { on, type Description, type UntypedAction } from './topic.ts';

const toVoters = (event: Event<{ post: string }>, ids: bigint[]): UntypedAction[] =>
  ids.map((ownerId) => ({
    ownerId,
    actorId: null,
    accountId: event.userId,
    postId: BigInt(event.data.post),
    at: event.createdAt,
  }));

export const POLL_ENDED: Description = {
  from: [
    on(pollEnded, async (event, { platform }, limit) => {
      const post = { authorId: event.userId, id: BigInt(event.data.post) };
      const { ids, next } = await readVoters(platform.db, post, event.position, limit);
      return { actions: toVoters(event, ids), next };
    }),
    // That sweep misses a vote which the index takes after the sweep has passed.
    on(markIndexed, (event) => toVoters(event, isBallot(event.data.kind) ? [BigInt(event.data.marker)] : [])),
  ],
  // The index may still have had a vote that was taken back.
  holds: async (context, { ownerId, post }) =>
    post !== null && (await loadMarks(context, ownerId, post)).some(({ kind }) => isBallot(kind)),
  actorOf: () => null,
};
