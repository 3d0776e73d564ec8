import { write, type Context, type Platform } from '@fanline/platform';
import {
  applyRuling,
  findAccount,
  leaveQueue,
  requireStaffWriter,
  requireWriter,
  STAFF_QUEUE,
  staffOf,
  viewerOf,
} from '@fanline/users';
import type { Account, Ruling } from '@fanline/users';
import { parsePostId, type PostKey } from '../hydration/key.ts';
import type { ShownRow } from '../hydration/post.ts';
import { HELD } from '../policy/moderation.ts';
import { ROOT } from '../policy/seeing.ts';
import { noSuchPost, requireAllowed } from '../posts/act.ts';
import { lockAccount, recountPost } from '../posts/count.ts';
import { postDeleted, toPostChange } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';
import { ERASED, initialValuesOf } from './fields.ts';
import { postTarget } from './moderated.ts';

/** Erases the content. Timelines keep the id, which reads then pass over. False if there is no such row. */
export const markDeleted = (
  platform: Platform,
  { authorId, id }: PostKey,
  { staff, by, root }: Pick<Ruling, 'staff' | 'by'> & { root?: ShownRow | null } = {},
): Promise<boolean> =>
  write(platform, async (tx, emit) => {
    const where = { authorId_id: { authorId, id } };
    await lockAccount(tx, authorId);
    const before = await tx.prisma.post.findUnique({ where });
    if (!before || before.deletedAt) return before !== null;
    tx.changes(...changesOf(before));
    const data = { ...initialValuesOf(ERASED), version: before.version + 1, deletedAt: new Date() };
    const after = await tx.prisma.post.update({ where, data });
    emit(postDeleted, authorId, { ...toPostChange(after, root), staff });
    await recountPost(tx, before);
    const target = postTarget({ tx, emit }, after);
    if (staff !== undefined) await applyRuling({ tx, emit }, target, { action: 'REMOVE', staff, by });
    // Nobody else has ever seen it, so nothing is left to decide.
    else if (before.moderation === HELD && before.version === 1) await leaveQueue(tx, target, STAFF_QUEUE);
    return true;
  });

export async function deletePost(
  context: Context,
  publicId: string,
): Promise<{ deletedId: string; author: Account | null }> {
  await (context.caller.isStaff ? requireStaffWriter(context) : requireWriter(context));
  const post = await requireAllowed(context, 'delete', parsePostId(publicId));
  const viewer = await viewerOf(context);
  const staff = viewer.isStaff && viewer.id !== post.authorId ? staffOf(context) : undefined;
  if (!(await markDeleted(context.platform, post, { staff, by: viewer.id, root: ROOT.of(post) })))
    throw noSuchPost();
  return { deletedId: publicId, author: await findAccount(context, post.authorId) };
}
