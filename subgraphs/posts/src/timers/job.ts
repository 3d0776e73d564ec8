// Acts on the posts whose `dueAt` has come. No rule waits for this: reads and votes go by the clock.
import { slicesOf, write, type Job, type Platform, type Statement } from '@fanline/platform';
import { deletedAmong } from '@fanline/users';
import type { PostKey } from '../hydration/key.ts';
import { hasExpired } from '../policy/expiry.ts';
import { recountPost } from '../posts/count.ts';
import { firstDueAt, hasPollEnded } from '../posts/due.ts';
import { pollEnded, postExpired, toPostChange } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';
import { lockPost } from '../writing/moderated.ts';

const BATCH = 200;
const AT_ONCE = 4;

const readDue: Statement<PostKey> = {
  name: 'find-due-posts',
  text: `SELECT id, author_id AS "authorId" FROM posts WHERE due_at <= $1 ORDER BY due_at LIMIT ${BATCH}`,
};

const actOn = (platform: Platform, { authorId, id }: PostKey, now: number): Promise<void> =>
  write(platform, async (tx, emit) => {
    const before = await lockPost(tx, { authorId, id });
    // Only an erasure deletes a post's row, and it may have deleted the one that the lock has just put back.
    if (!before) return void (await tx.prisma.postCount.deleteMany({ where: { userId: authorId } }));
    if (!before.dueAt || before.dueAt.getTime() > now) return;
    const isExpired = hasExpired(before, now);
    const after = await tx.prisma.post.update({
      where: { authorId_id: { authorId, id } },
      data: {
        isExpired,
        dueAt: firstDueAt(before, now),
        version: before.version + Number(isExpired !== before.isExpired),
      },
    });
    tx.changes(...changesOf(before));
    if ((await deletedAmong(platform, [authorId], tx)).has(authorId)) return;
    await recountPost(tx, before, after);
    if (hasPollEnded(after) && !hasPollEnded(before)) emit(pollEnded, authorId, toPostChange(after));
    if (isExpired && !before.isExpired) emit(postExpired, authorId, toPostChange(after));
  });

export const actOnDuePosts: Job = {
  name: 'due-posts',
  everyMs: () => 1000,
  leaseMs: 30_000,
  restMs: 0,
  async step(platform) {
    const now = new Date();
    const due = await platform.db.query(readDue, now);
    for (const some of slicesOf(due, AT_ONCE))
      await Promise.all(some.map((key) => actOn(platform, key, now.getTime())));
    return due.length === BATCH ? 'more' : null;
  },
};
