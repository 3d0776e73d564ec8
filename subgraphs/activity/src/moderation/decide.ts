// The mutations of staff and moderators.
import { badInput, checkData, checkTime, Refusal, write, type Config, type Context } from '@fanline/platform';
import { isForSpace, moderatesAPlace, moderatorSeesCase } from '@fanline/posts';
import {
  actInSpace,
  applyRuling,
  checkLabels,
  checkMessage,
  deciderOf,
  findMembership,
  moderationGate,
  MODERATOR,
  publicSpaceId,
  readCase,
  refuseOwnSuspension,
  requireHigherThan,
  requireStaffWriter,
  requireWriter,
  staffOf,
  STATE_AFTER,
  viewerOf,
} from '@fanline/users';
import type { Ruling, Writing } from '@fanline/users';
import type { DecisionInput } from '../generated/resolvers.ts';
import { checkReason } from './settings.ts';
import { findTarget, lockTarget, noSuchTarget, requireTarget, type TargetKey } from './targets.ts';

function checkRuling(config: Config, { sort }: TargetKey, input: DecisionInput): Ruling {
  const { action, reason, labels } = input;
  if (action === (sort === 'account' ? 'REMOVE' : 'SUSPEND'))
    throw badInput('action', 'must be SUSPEND for an account, and REMOVE for a post or a space');
  if (reason == null && STATE_AFTER[action]) throw badInput('reason', `must be given to ${action}`);
  if (labels == null && action === 'LABEL') throw badInput('labels', 'must be given to LABEL');
  if (labels?.length && action === 'DISMISS')
    throw badInput('labels', 'cannot go with DISMISS, which changes nothing');
  const until = input.until == null ? null : checkTime('until', input.until);
  if (until && (action === 'DISMISS' || action === 'RESTORE'))
    throw badInput('until', `cannot go with ${action}`);
  if (until && until <= new Date()) throw badInput('until', 'must be in the future');
  return {
    action,
    reason: reason == null ? null : checkReason(config, reason),
    message: checkMessage(input.message),
    labels: labels && action !== 'DISMISS' ? checkLabels('labels', labels) : undefined,
    until,
  };
}

async function decideOn(writing: Writing, key: TargetKey, ruling: Ruling): Promise<void> {
  const target = await lockTarget(writing, key, ruling.staff);
  if (!target || (!target.status && (await readCase(writing.tx, key)).queues.length === 0))
    throw noSuchTarget();
  if (!target.status && ruling.action !== 'DISMISS' && ruling.action !== 'REMOVE')
    throw new Refusal('NOT_FOUND', 'The target is gone for good; close its case with DISMISS or REMOVE', {
      field: 'targetId',
    });
  await applyRuling(writing, target, ruling);
}

async function decideAsStaff(context: Context, input: DecisionInput): Promise<void> {
  const { platform } = context;
  await requireStaffWriter(context);
  const key = requireTarget(input.targetId);
  const ruling = {
    ...checkRuling(platform.config, key, input),
    by: (await viewerOf(context)).id,
    staff: staffOf(context),
  };
  await moderationGate(platform);
  if (ruling.action === 'SUSPEND') await refuseOwnSuspension(context, key.ownerId);
  if (!(await findTarget(context, key))) throw noSuchTarget();
  await write(platform, (tx, emit) => decideOn({ tx, emit }, key, ruling));
}

async function decideAsModerator(context: Context, input: DecisionInput): Promise<void> {
  await requireWriter(context);
  const key = requireTarget(input.targetId);
  const [viewer, found] = [await viewerOf(context), await findTarget(context, key)];
  const post = found?.post;
  if (!post || !moderatesAPlace(post) || !moderatorSeesCase(post, viewer))
    throw found?.shown || key.sort !== 'post'
      ? new Refusal('FORBIDDEN', "Only staff decide, and a space's moderators about others' posts in it")
      : noSuchTarget();
  if (!isForSpace(post))
    throw new Refusal(
      'FORBIDDEN',
      'A moderator can only take such a post out of the space, with removeFromSpace',
    );
  const ruling = checkRuling(context.platform.config, key, input);
  await actInSpace(context, publicSpaceId(found.spaceIds[0] as bigint), MODERATOR, async (acting) => {
    requireHigherThan(acting, (await findMembership(acting.tx, post.authorId, acting.space.id)).role);
    await decideOn(acting, key, { ...ruling, ...deciderOf(acting) });
  });
}

export const decide = (context: Context, input: DecisionInput): Promise<void> =>
  (context.caller.isStaff ? decideAsStaff : decideAsModerator)(context, input);

export async function setServerData(
  context: Context,
  args: { targetId: string; data?: unknown },
): Promise<void> {
  await requireStaffWriter(context);
  const [key, json] = [requireTarget(args.targetId), args.data == null ? null : checkData('data', args.data)];
  await moderationGate(context.platform);
  if (!(await findTarget(context, key))) throw noSuchTarget();
  await write(context.platform, async (tx, emit) => {
    const target = await lockTarget({ tx, emit }, key);
    if (!target?.status) throw noSuchTarget();
    await target.saveServerData(json);
  });
}
