// A post as a target of moderation.
import { timeOfId, type PostRow, type Transaction } from '@fanline/platform';
import { readStanding, type CaseKey, type Status, type Target, type Writing } from '@fanline/users';
import { publicPostId, type PostKey } from '../hydration/key.ts';
import type { ShownRow } from '../hydration/post.ts';
import { isForSpace } from '../policy/audience.ts';
import { HELD, isWithheld, MODERATION_STATES, REMOVED } from '../policy/moderation.ts';
import { lockAccount, recountPost } from '../posts/count.ts';
import { postModerated, postReleased, postUpdated, toPostChange } from '../posts/events.ts';
import { changesOf } from '../sources/runs.ts';
import { newlyMentioned, toCreation } from './named.ts';

/** Null if no decision can change the post. */
export function statusOfPost({ moderation, moderatorLabels: labels, deletedAt }: ShownRow): Status | null {
  const state = MODERATION_STATES[moderation];
  return deletedAt || !state || state === 'WITHDRAWN' ? null : { state, labels };
}

/** Whether it is held, or was removed while it was. */
const awaitsRelease = async (tx: Transaction, key: CaseKey, { moderation }: PostRow): Promise<boolean> =>
  moderation === HELD ||
  (moderation === REMOVED && (await readStanding(tx, key)).some(({ action }) => action === 'HOLD'));

/** A hold that came with the post has the post's own time. An edit of labels can be held too, and sets no `editedAt`. */
async function isHeldFromStart(tx: Transaction, key: CaseKey, post: PostRow): Promise<boolean> {
  const hold = (await readStanding(tx, key)).find(({ action, inForce }) => inForce && action === 'HOLD');
  return hold ? hold.decidedAt.getTime() === timeOfId(post.id).getTime() : post.editedAt === null;
}

/** The transaction holds the lock of its author. */
export function postTarget({ tx, emit }: Writing, before: PostRow): Target & { row: PostRow } {
  const { authorId, id, editedAt } = before;
  function update(data: Partial<PostRow>): Promise<PostRow> {
    tx.changes(...changesOf(before));
    return tx.prisma.post.update({ where: { authorId_id: { authorId, id } }, data });
  }
  return {
    ownerId: authorId,
    targetId: publicPostId(before),
    status: statusOfPost(before),
    editedAt,
    row: before,
    async save({ state, labels }) {
      const moderation = MODERATION_STATES.findIndex((each) => each === state);
      const isBackInItsSpace = isForSpace(before) && !isWithheld({ moderation });
      const after = (this.row = await update({
        moderation,
        moderatorLabels: labels,
        takenOutOf: isBackInItsSpace ? [] : before.takenOutOf,
        version: before.version + 1,
      }));
      await recountPost(tx, before, after);
      emit(postModerated, authorId, toPostChange(after));
      // This tells a moderation tool that the post waits again.
      if (before.moderation === REMOVED && moderation === HELD)
        emit(postUpdated, authorId, toPostChange(after));
      if (!isWithheld(after) && (await awaitsRelease(tx, this, before)))
        emit(
          postReleased,
          authorId,
          (await isHeldFromStart(tx, this, after))
            ? toCreation(after)
            : { post: String(id), mentioned: newlyMentioned(after), edited: 1 },
        );
    },
    saveServerData: (serverData) => update({ serverData }),
  };
}

/** Takes the lock of its author, and then reads the post, which may be a deleted one. */
export async function lockPost(tx: Transaction, { authorId, id }: PostKey): Promise<PostRow | null> {
  const where = { authorId_id: { authorId, id } };
  // Taking the lock would store a row for whatever author the id names.
  if (!(await tx.prisma.post.findUnique({ where, select: { id: true } }))) return null;
  await lockAccount(tx, authorId);
  const row = await tx.prisma.post.findUnique({ where });
  return row?.repostId === null ? row : null;
}

export async function lockPostTarget(writing: Writing, key: PostKey): Promise<Target | null> {
  const row = await lockPost(writing.tx, key);
  return row && postTarget(writing, row);
}
