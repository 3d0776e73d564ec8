// The field `moderation` of a post, an account and a space.
import type { Context } from '@fanline/platform';
import { moderatesItsSpace, statusOfPost, type VisiblePost } from '@fanline/posts';
import {
  decisionBehind,
  loadMemberships,
  OWNER,
  statusOfAccount,
  statusOfSpace,
  viewerOf,
} from '@fanline/users';
import type { Account, CaseKey, Space, Status } from '@fanline/users';
import type { Moderation } from '../generated/resolvers.ts';
import { appealable } from './appeal.ts';
import { loadStanding, loadStaffRow } from './rows.ts';
import { keyOfAccount, keyOfPost, keyOfSpace } from './targets.ts';

/** A status of null is that of a post which its author has taken out of its space. */
async function describe(
  context: Context,
  key: CaseKey,
  status: Status | null,
  isOwn: boolean,
): Promise<Moderation> {
  if (!status || (status.state === 'CLEAR' && status.labels.length === 0))
    return { state: status ? 'CLEAR' : 'REMOVED', labels: [], canAppeal: false };
  const [standing, [row]] = await Promise.all([
    loadStanding(context, key),
    status.state === 'HELD' ? loadStaffRow(context, key) : [],
  ]);
  const behind = decisionBehind(status, standing);
  const { reason, message, until } = behind ?? {};
  return {
    reason,
    message,
    until,
    canAppeal: isOwn && appealable(status, standing, row?.isOpen ?? false) !== undefined,
    ...status,
  };
}

export function moderationOfPost(context: Context, post: VisiblePost): Promise<Moderation> | null {
  const isOwn = post.viewerId === post.authorId;
  if (!isOwn && !context.caller.isStaff && !moderatesItsSpace(post)) return null;
  return describe(context, keyOfPost(post), statusOfPost(post), isOwn);
}

export async function moderationOfAccount(context: Context, account: Account): Promise<Moderation | null> {
  const { id, isStaff } = await viewerOf(context);
  const isOwn = id === account.id;
  return isOwn || isStaff
    ? describe(context, keyOfAccount(account.id), statusOfAccount(account), isOwn)
    : null;
}

export async function moderationOfSpace(context: Context, space: Space): Promise<Moderation | null> {
  const { id, isStaff } = await viewerOf(context);
  const isOwn = (await loadMemberships(context, id, [space.id]))[0]?.role === OWNER;
  return isOwn || isStaff ? describe(context, keyOfSpace(space.id), statusOfSpace(space), isOwn) : null;
}
