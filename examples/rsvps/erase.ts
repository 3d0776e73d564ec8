// Reads Fanline's event log, and erases the answers of deleted accounts and those to deleted posts.
import { setTimeout } from 'node:timers/promises';
import { GraphQLError } from 'graphql';
import { existingAmong, type Ask } from './fanline.ts';
import { erase, readCursor, readIdsAfter, saveCursor } from './store.ts';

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
  for (let ids = await readIdsAfter(''); ids.length > 0; ids = await readIdsAfter(String(ids.at(-1)))) {
    const existing = await existingAmong(askAsStaff, ids);
    await erase(ids.filter((id) => !existing.has(id)));
  }
}

/** True if there is more to read. The cursor is saved last, so after a crash a page is only erased again. */
async function readOnePage(askAsStaff: Ask): Promise<boolean> {
  try {
    const { changeEvents } = await askAsStaff<{ changeEvents: Page }>(DELETIONS, {
      after: await readCursor(),
    });
    await erase(changeEvents.edges.map(({ node }) => node.postId ?? node.userId));
    await saveCursor(changeEvents.pageInfo.endCursor);
    return changeEvents.pageInfo.hasNextPage;
  } catch (error) {
    if (!(error instanceof GraphQLError && error.extensions.code === 'EXPIRED_CURSOR')) throw error;
    await eraseWhatIsGone(askAsStaff);
    await saveCursor(null);
    return true;
  }
}

export async function keepErasing(askAsStaff: Ask): Promise<never> {
  for (;;) {
    const hasMore = await readOnePage(askAsStaff).catch((error: unknown) =>
      console.error(`Cannot read the event log: ${String(error)}`),
    );
    if (!hasMore) await setTimeout(1000);
  }
}
