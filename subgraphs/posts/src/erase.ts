import { requireNoImport, write, type Handler } from '@fanline/platform';
import { authorDeleted } from '@fanline/users';
import { addToPostCount } from './count.ts';

const BATCH = 1000;

export const erasePosts: Handler<Record<string, never>> = {
  kind: authorDeleted,
  async handle(platform, events) {
    await requireNoImport(platform);
    for (const { userId } of events) {
      await write(platform, async (tx, emit) => {
        await addToPostCount(tx, userId, 0);
        const erased = await tx.$executeRaw`DELETE FROM posts WHERE author_id = ${userId}
          AND id IN (SELECT id FROM posts WHERE author_id = ${userId} LIMIT ${BATCH})`;
        if (erased === BATCH) emit(authorDeleted, userId, {});
        else await tx.postCount.delete({ where: { userId } });
      });
    }
  },
};
