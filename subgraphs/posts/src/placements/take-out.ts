import { badInput, write, type Context, type Emit, type Transaction } from '@fanline/platform';
import {
  actInSpace,
  applyRuling,
  deciderOf,
  findMembership,
  leaveQueue,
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
import { isWithheld, WITHDRAWN } from '../policy/moderation.ts';
import { isPlacedIn } from '../policy/placement.ts';
import { noSuchPost, type Undone } from '../posts/act.ts';
import { postTakenOut, toPostChange } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';
import { lockPost, postTarget } from '../writing/moderated.ts';

/** Does nothing unless the space lists the post, or it is a reply to one of the space's SPACE posts. */
async function takeOut(
  { tx, emit, changedBy }: { tx: Transaction; emit: Emit; changedBy: ChangedBy },
  spaceId: bigint,
  { authorId, id }: PostKey,
  /** Left out if the post's author does it. */
  moderator?: Acting,
): Promise<void> {
  const { post } = tx.prisma;
  const where = { authorId_id: { authorId, id } };
  const before = await lockPost(tx, { authorId, id });
  if (!before || before.moderation === WITHDRAWN) return;
  if (before.deletedAt) {
    // Its case has outlived it, and a moderator has no other way to close that.
    if (moderator && !isForSpace(before)) await leaveQueue(tx, postTarget({ tx, emit }, before), spaceId);
    return;
  }
  const { rootAuthorId, rootId } = before;
  const root =
    rootAuthorId && rootId
      ? await post.findUnique({ where: { authorId_id: { authorId: rootAuthorId, id: rootId } } })
      : null;
  if (root && !isForSpace(before) && isPlacedIn(root, spaceId) && moderator)
    throw badInput(
      'postId',
      'is a reply under a post that is not for the space alone; take that post out instead',
    );
  const isThere = isForSpace(before)
    ? (root ?? before).spaceIds.includes(spaceId) && !(moderator && isWithheld(before))
    : isPlacedIn(before, spaceId);
  if (!isThere) return;
  if (moderator) requireHigherThan(moderator, (await findMembership(tx, authorId, spaceId)).role);

  const data = {
    version: before.version + 1,
    takenOutOf: isReply(before) ? [] : [...new Set([...before.takenOutOf, spaceId])],
    moderation: isForSpace(before) && !moderator ? WITHDRAWN : before.moderation,
  };
  tx.changes(...changesOf(before));
  const after = await post.update({ where, data });
  emit(postTakenOut, authorId, { ...toPostChange(after), ...changedBy, space: String(spaceId) });
  const target = postTarget({ tx, emit }, after);
  if (!isForSpace(before)) await leaveQueue(tx, target, spaceId);
  else if (moderator) await applyRuling(moderator, target, { action: 'REMOVE', ...deciderOf(moderator) });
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
  } else
    await actInSpace(context, args.spaceId, MODERATOR, (acting) =>
      takeOut(acting, acting.space.id, key, acting),
    );
  return { postId: args.postId, post: await findPostByKey(context, key) };
}
