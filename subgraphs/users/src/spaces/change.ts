import { Refusal, type Context } from '@fanline/platform';
import { viewerOf } from '../accounts/caller.ts';
import { requireAllowedOrigins } from '../accounts/media.ts';
import { columnsAfter, isChecked, runCheck } from '../check/run.ts';
import type { Space } from '../visibility/spaces.ts';
import { OWNER } from '../visibility/states.ts';
import { actInSpace, requireRole } from './acting.ts';
import { spaceDeleted } from './events.ts';
import {
  checkSpaceFields,
  contentOfSpace,
  INITIAL_FIELDS,
  onlyTakesBack,
  refuseOpening,
  type SpaceInput,
} from './fields.ts';
import { saveFields, updateSpaceRow } from './save.ts';
import { loadSpace, loadSpaceKey, parseSpaceId, publicSpaceId } from './space.ts';

export async function updateSpace(context: Context, publicId: string, input: SpaceInput): Promise<Space> {
  const { space: seen } = await requireRole(context, publicId, OWNER);
  const [changes, id] = [checkSpaceFields(input), publicSpaceId(seen.id)];
  requireAllowedOrigins(context, 'avatarId', [changes.avatarId], [seen.avatarId]);
  refuseOpening(seen, changes);
  const verdict =
    isChecked(context) && !onlyTakesBack(seen, changes)
      ? await runCheck(context, { type: 'space', id, input: contentOfSpace({ ...seen, ...changes }) })
      : undefined;
  return actInSpace(context, publicId, OWNER, async (acting) =>
    saveFields(
      acting,
      changes,
      await columnsAfter(acting.tx, { ownerId: seen.id, targetId: id, labels: acting.space.labels }, verdict),
    ),
  );
}

/** Others must not learn that a secret space was there. */
async function isRepeat(context: Context, publicId: string): Promise<boolean> {
  const [id, viewer] = [parseSpaceId(publicId), await viewerOf(context)];
  const space = id === null ? null : await loadSpace.fresh(context.platform, id);
  return space?.deleted === true && (viewer.isStaff || (viewer.id !== null && space.deletedBy === viewer.id));
}

/** Marking the space as deleted hides it and its SPACE posts at once. Sweeps then end its memberships and delete those posts. */
export async function deleteSpace(context: Context, publicId: string): Promise<void> {
  await actInSpace(context, publicId, OWNER, async (acting) => {
    const { tx, space, userId } = acting;
    await updateSpaceRow(
      acting,
      { ...INITIAL_FIELDS, labels: [], serverData: null, deleted: true, deletedBy: userId },
      spaceDeleted,
    );
    if (space.key === null) return;
    await tx.prisma.spaceKey.deleteMany({ where: { key: space.key } });
    tx.changes(loadSpaceKey.nameOf(space.key));
  }).catch(async (error: unknown) => {
    const isMissing = error instanceof Refusal && error.code === 'NOT_FOUND';
    if (!isMissing || !(await isRepeat(context, publicId))) throw error;
  });
}
