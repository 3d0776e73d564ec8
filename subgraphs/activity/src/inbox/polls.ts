// The type POLL_ENDED: an item for each voter.
import type { Event } from '@fanline/platform';
import {
  hasPollEnded,
  isBallot,
  loadMarks,
  loadRows,
  markIndexed,
  pollEnded,
  readVoters,
} from '@fanline/posts';
import { on, type Description, type UntypedAction } from './topic.ts';

const keyIn = ({ userId, data }: Event<{ post: string }>): { authorId: bigint; id: bigint } => ({
  authorId: userId,
  id: BigInt(data.post),
});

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
      const { ids, next } = await readVoters(platform.db, keyIn(event), event.position, limit);
      return { actions: toVoters(event, ids), next };
    }),
    // That sweep misses a vote which the index takes after the sweep has passed. This then finds that the poll has ended.
    on(markIndexed, async (event, context) => {
      const [post] = isBallot(event.data.kind) ? await loadRows(context, [keyIn(event)]) : [];
      return {
        actions: toVoters(event, post && hasPollEnded(post) ? [BigInt(event.data.marker)] : []),
        next: null,
      };
    }),
  ],
  // The index may still have had a vote that was taken back.
  holds: async (context, { ownerId, post }) =>
    post !== null && (await loadMarks(context, ownerId, post)).some(({ kind }) => isBallot(kind)),
  actorOf: () => null,
};
