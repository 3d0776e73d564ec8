import { badInput, write, type Context, type Emit, type Transaction } from '@fanline/platform';
import {
  actInSpace,
  findMembership,
  MODERATOR,
  noSuchSpace,
  parseSpaceId,
  requireHigherThan,
  requireWriter,
  viewerOf,
} from '@fanline/users';
import type { Acting, ChangedBy } from '@fanline/users';
import { parsePostId, type PostKey } from '../hydration/key.ts';
import { isReply } from '../hydration/post.ts';
import { findPostByKey } from '../pipeline/check.ts';
import { isForSpace } from '../policy/audience.ts';
import { isListedIn, REMOVED } from '../policy/placement.ts';
import { noSuchPost, type Undone } from '../posts/act.ts';
import { lockAccount } from '../posts/count.ts';
import { postTakenOut, toPostChange } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';

/** Does nothing unless the space lists the post, or it is a reply to one of the space's SPACE posts. */
async function takeOut(
  { tx, emit, changedBy }: { tx: Transaction; emit: Emit; changedBy: ChangedBy },
  spaceId: bigint,
  { authorId, id }: PostKey,
  requireRight?: () => Promise<void>,
): Promise<void> {
  const { post } = tx.prisma;
  const where = { authorId_id: { authorId, id } };
  // Taking the lock would store a row for whatever author the id names.
  if (!(await post.findUnique({ where, select: { id: true } }))) return;
  await lockAccount(tx, authorId);
  const before = await post.findUnique({ where });
  if (!before || before.deletedAt || before.moderation === REMOVED) return;
  const { rootAuthorId, rootId } = before;
  const root =
    rootAuthorId && rootId
      ? await post.findUnique({ where: { authorId_id: { authorId: rootAuthorId, id: rootId } } })
      : null;
  if (root && !isForSpace(before) && isListedIn(root, spaceId) && requireRight)
    throw badInput(
      'postId',
      'is a reply under a post that is not for the space alone; take that post out instead',
    );
  if (!(root ? isForSpace(before) && root.spaceIds.includes(spaceId) : isListedIn(before, spaceId))) return;
  await requireRight?.();

  const data = {
    version: before.version + 1,
    takenOutOf: isReply(before) ? [] : [...before.takenOutOf, spaceId],
    moderation: isForSpace(before) ? REMOVED : before.moderation,
  };
  tx.changes(...changesOf(before));
  emit(postTakenOut, authorId, {
    ...toPostChange(await post.update({ where, data })),
    ...changedBy,
    space: String(spaceId),
  });
}

function takeOutAsModerator(acting: Acting, key: PostKey): Promise<void> {
  const { tx, space } = acting;
  return takeOut(acting, space.id, key, async () =>
    requireHigherThan(acting, (await findMembership(tx, key.authorId, space.id)).role),
  );
}

/** An author may take their own post out of a space that is hidden from them by now. */
export async function removeFromSpace(
  context: Context,
  args: { spaceId: string; postId: string },
): Promise<Undone> {
  const [key, spaceId] = [parsePostId(args.postId), parseSpaceId(args.spaceId)];
  if (!key) throw noSuchPost('postId');
  if (spaceId === null) throw noSuchSpace('spaceId');
  if (key.authorId === (await viewerOf(context)).id) {
    const changedBy = { by: String((await requireWriter(context)).id) };
    await write(context.platform, (tx, emit) => takeOut({ tx, emit, changedBy }, spaceId, key));
  } else await actInSpace(context, args.spaceId, MODERATOR, (acting) => takeOutAsModerator(acting, key));
  return { postId: args.postId, post: await findPostByKey(context, key) };
}
