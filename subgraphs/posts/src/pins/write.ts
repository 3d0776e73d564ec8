import { badInput, defineGate, Refusal, type Context, type Transaction } from '@fanline/platform';
import { actInSpace, MODERATOR, requireRole, requireWriter, updateSpaceRow, viewerOf } from '@fanline/users';
import { keyText, parsePostId, type PostKey } from '../hydration/key.ts';
import { findPostByKey } from '../pipeline/check.ts';
import { noSuchPost, type Undone } from '../posts/act.ts';
import { asOwner } from '../posts/erase.ts';
import { inSpace, MOST_PINS, onProfile, pinnedOn, readPins, type Board } from './read.ts';

/** The previous release would leave an erased account's pins behind. */
export const pinsGate = defineGate('Pinning a post');

/** Makes the change under the lock of the board's owner, and says whether there was one. */
type Change = (tx: Transaction) => Promise<boolean>;

const rowOf = (
  { ownerId }: Board,
  { authorId, id }: PostKey,
): { ownerId: bigint; authorId: bigint; postId: bigint } => ({
  ownerId,
  authorId,
  postId: id,
});

const unpinning =
  (board: Board, key: PostKey): Change =>
  async ({ prisma }) =>
    (await prisma.pin.deleteMany({ where: rowOf(board, key) })).count > 0;

/** A pin that the caller cannot see, as that of a deleted post, gives up its room when the room is needed. */
async function pinning(context: Context, board: Board, key: PostKey): Promise<Change> {
  await pinsGate(context.platform);
  const post = await findPostByKey(context, key);
  if (!post) throw noSuchPost('postId');
  if (!board.takes.allows(post, await viewerOf(context)))
    throw badInput('postId', `must be ${board.takes.name}`);
  const stored = await readPins(context.platform.db, { ownerId: board.ownerId });
  const shown = new Set((await pinnedOn(context, board)).map(keyText));
  const hidden = stored.find((each) => !shown.has(keyText(each)));
  return async (tx) => {
    const { pin } = tx.prisma;
    const added = await pin.createMany({
      data: { ...rowOf(board, key), createdAt: new Date() },
      skipDuplicates: true,
    });
    const isOver = (await pin.count({ where: { ownerId: board.ownerId } })) > MOST_PINS;
    if (isOver && !(hidden && (await unpinning(board, hidden)(tx))))
      throw new Refusal('LIMIT_EXCEEDED', `At most ${MOST_PINS} posts may be pinned in one place`);
    return added.count > 0;
  };
}

export async function setPinned(
  context: Context,
  { postId, spaceId, isPinned }: { postId: string; spaceId?: string | null; isPinned: boolean },
): Promise<Undone> {
  const key = parsePostId(postId);
  if (!key) throw noSuchPost('postId');
  const changeOn = async (board: Board): Promise<Change> =>
    isPinned ? pinning(context, board, key) : unpinning(board, key);
  if (spaceId == null) await asOwner(context, await changeOn(onProfile((await requireWriter(context)).id)));
  else {
    // The refusal of a post tells whether the space lists it, which an outsider must not learn.
    const change = await changeOn(inSpace((await requireRole(context, spaceId, MODERATOR)).space.id));
    await actInSpace(context, spaceId, MODERATOR, async (acting) => {
      if (await change(acting.tx)) await updateSpaceRow(acting);
    });
  }
  return { postId, post: await findPostByKey(context, key) };
}
