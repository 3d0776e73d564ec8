// Reads Fanline's event log, and erases the votes of deleted accounts and those on deleted posts.
import { setTimeout } from 'node:timers/promises';
import { GraphQLError } from 'graphql';
import { existingAmong, type Ask } from './fanline.ts';
import { removeVotes, votes } from './votes.ts';

interface Page {
  edges: { node: { userId: string; postId: string | null } }[];
  pageInfo: { hasNextPage: boolean; endCursor: string };
}

const DELETIONS = `query ($after: String) {
  changeEvents(after: $after, types: ["account.deleted", "post.deleted"]) {
    edges { node { userId postId } }
    pageInfo { hasNextPage endCursor }
  }
}`;

/** For a reader that has been away for longer than the log is kept. */
async function eraseWhatIsGone(askAsStaff: Ask): Promise<void> {
  const ids = [...new Set(votes.flatMap(({ postId, voterId }) => [postId, voterId]))];
  while (ids.length > 0) {
    const some = ids.splice(0, 100);
    const existing = await existingAmong(askAsStaff, some);
    removeVotes(({ postId, voterId }) =>
      [postId, voterId].some((id) => some.includes(id) && !existing.has(id)),
    );
  }
}

export async function keepErasing(askAsStaff: Ask): Promise<never> {
  // A real service stores the cursor in the transaction that deletes the rows.
  let after: string | null = null;
  async function readOn(): Promise<boolean> {
    try {
      const { edges, pageInfo } = (await askAsStaff<{ changeEvents: Page }>(DELETIONS, { after }))
        .changeEvents;
      // A deleted account is one event, with none for each of its posts.
      for (const { userId, postId } of edges.map(({ node }) => node))
        removeVotes((vote) =>
          postId ? vote.postId === postId : [vote.voterId, vote.authorId].includes(userId),
        );
      after = pageInfo.endCursor;
      return pageInfo.hasNextPage;
    } catch (error) {
      if (!(error instanceof GraphQLError && error.extensions.code === 'EXPIRED_CURSOR')) throw error;
      await eraseWhatIsGone(askAsStaff);
      after = null;
      return true;
    }
  }
  for (;;) {
    const hasMore = await readOn().catch((error: unknown) =>
      console.error(`Cannot read the event log: ${String(error)}`),
    );
    if (!hasMore) await setTimeout(1000);
  }
}
