// Acts on the posts whose `dueAt` has come. No rule waits for this: reads and votes go by the clock.
import { messageOf, partsOf, slicesOf, write } from '@fanline/platform';
import type { Job, Platform, PostRow, Statement, Transaction } from '@fanline/platform';
import { deletedAmong } from '@fanline/users';
import { keyOf, keyText, type PostKey } from '../hydration/key.ts';
import { hasExpired } from '../policy/expiry.ts';
import { lockAccount, recountPost } from '../posts/count.ts';
import { firstDueAt, hasPollEnded } from '../posts/due.ts';
import { pollEnded, postExpired, toPostChange } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';

const BATCH = 200;
const AT_ONCE = 4;

const readDue: Statement<PostKey & { dueAt: Date }> = {
  name: 'find-due-posts',
  text: `SELECT id, author_id AS "authorId", due_at AS "dueAt" FROM posts WHERE due_at <= $1 AND (due_at, author_id, id) > ($2, $3, $4)
    ORDER BY due_at, author_id, id LIMIT ${BATCH}`,
};

// An import holds its accounts' locks until it ends.
const waitBriefly: Statement<never> = { text: `SET LOCAL lock_timeout = '100ms'` };

const readRow = ({ prisma }: Transaction, key: PostKey): Promise<PostRow | null> =>
  prisma.post.findUnique({ where: { authorId_id: key } });

/** A repost's row expires with its original, so that feeds do not pass over it for ever. */
async function timesOf(tx: Transaction, row: PostRow): Promise<Pick<PostRow, 'poll' | 'expiresAt'>> {
  const original = keyOf(row.repostAuthorId, row.repostId);
  return original ? { poll: null, expiresAt: (await readRow(tx, original))?.expiresAt ?? null } : row;
}

const actOn = (platform: Platform, { authorId, id }: PostKey, now: number): Promise<void> =>
  write(platform, async (tx, emit) => {
    await tx.query(waitBriefly);
    await lockAccount(tx, authorId);
    const before = await readRow(tx, { authorId, id });
    const isErased = (await deletedAmong(platform, [authorId], tx)).has(authorId);
    // The lock is a row, which the erasure may have deleted already.
    if (isErased && !before) await tx.prisma.postCount.delete({ where: { userId: authorId } });
    if (!before?.dueAt || before.dueAt.getTime() > now) return;
    const times = await timesOf(tx, before);
    const expires = !before.isExpired && hasExpired(times, now);
    const after = await tx.prisma.post.update({
      where: { authorId_id: { authorId, id } },
      data: {
        dueAt: firstDueAt(times, now),
        ...(expires && { isExpired: true, version: before.version + 1 }),
      },
    });
    tx.changes(...changesOf(before));
    if (isErased || before.repostId !== null) return;
    await recountPost(tx, before, after);
    if (hasPollEnded(after) && !hasPollEnded(before)) emit(pollEnded, authorId, toPostChange(after));
    if (expires) emit(postExpired, authorId, toPostChange(after));
  });

export const actOnDuePosts: Job = {
  name: 'due-posts',
  everyMs: () => 1000,
  leaseMs: 30_000,
  restMs: 0,
  async step(platform, cursor) {
    const [now, [ms, authorId, id]] = [new Date(), partsOf(cursor ?? '-1:0:0')];
    const due = await platform.db.query(readDue, now, new Date(Number(ms)), authorId, id);
    const outcomes: PromiseSettledResult<void>[] = [];
    for (const some of slicesOf(due, AT_ONCE))
      outcomes.push(...(await Promise.allSettled(some.map((key) => actOn(platform, key, now.getTime())))));
    // A post that has failed holds up no other, and is still due in the next pass.
    const [failure] = outcomes.filter((outcome) => outcome.status === 'rejected');
    if (failure) platform.log.warn({ cause: messageOf(failure.reason) }, 'some due posts are left for later');
    const last = due[BATCH - 1];
    return last ? `${last.dueAt.getTime()}:${keyText(last)}` : null;
  },
};
