// The three sorts of target, behind one face.
import { Refusal, type Context } from '@fanline/platform';
import {
  AUDIENCES,
  contentOfPost,
  ifVisible,
  loadForPolicy,
  lockPostTarget,
  mayReport,
  parsePostId,
  presentReachOf,
  publicPostId,
  queuesOf,
} from '@fanline/posts';
import type { HydratedPost, PostKey, VisiblePost } from '@fanline/posts';
import {
  canSeeProfile,
  canSeeSpace,
  contentOfProfile,
  contentOfSpace,
  loadAccesses,
  loadAccount,
  loadData,
  lockAccountTarget,
  lockSpaceTarget,
  OWNER,
  parseSpaceId,
  parseUserId,
  publicSpaceId,
  publicUserId,
  viewerOf,
} from '@fanline/users';
import type { Account, CaseKey, Space, Target, Writing } from '@fanline/users';

export type TargetKey = CaseKey &
  ({ sort: 'account' | 'space'; post?: undefined } | { sort: 'post'; post: PostKey });

export const noSuchTarget = (): Refusal =>
  new Refusal('NOT_FOUND', 'targetId names no post, account or space', { field: 'targetId' });

export const keyOfPost = ({ id, authorId }: PostKey): TargetKey => ({
  sort: 'post',
  ownerId: authorId,
  targetId: publicPostId({ id, authorId }),
  post: { id, authorId },
});
export const keyOfAccount = (ownerId: bigint): TargetKey => ({
  sort: 'account',
  ownerId,
  targetId: publicUserId(ownerId),
});
export const keyOfSpace = (ownerId: bigint): TargetKey => ({
  sort: 'space',
  ownerId,
  targetId: publicSpaceId(ownerId),
});

export function parseTarget(id: string): TargetKey | null {
  const [post, userId, spaceId] = [parsePostId(id), parseUserId(id), parseSpaceId(id)];
  if (post) return keyOfPost(post);
  return userId === null ? (spaceId === null ? null : keyOfSpace(spaceId)) : keyOfAccount(userId);
}

export function requireTarget(id: string): TargetKey {
  const key = parseTarget(id);
  if (!key) throw noSuchTarget();
  return key;
}

/** A target as it stands to the caller, who may not be allowed to see it. */
export interface Found {
  /** Null if it is deleted, or hidden from the caller. */
  shown: VisiblePost | Account | Space | null;
  /** Set for a post, even a deleted one. */
  post?: HydratedPost;
  /** The caller is its author, is that account, or owns that space. */
  isOwn: boolean;
  mayReport: boolean;
  /** The spaces whose moderators get its case. */
  spaceIds: bigint[];
  /** Null once it has been deleted. */
  content(): Promise<Record<string, unknown> | null> | Record<string, unknown> | null;
}

async function findPost(context: Context, key: PostKey): Promise<Found | null> {
  const [viewer, [post]] = [await viewerOf(context), await loadForPolicy(context, [key])];
  if (!post || post.author.deleted) return null;
  return {
    shown: ifVisible(post, viewer),
    post,
    isOwn: post.authorId === viewer.id,
    mayReport: mayReport(post, viewer),
    spaceIds: queuesOf(post).map(({ space }) => space.id),
    content: () =>
      post.deletedAt ? null : { ...contentOfPost(post), audience: AUDIENCES[presentReachOf(post)] },
  };
}

async function findAccount(context: Context, id: bigint): Promise<Found | null> {
  const [viewer, account] = await Promise.all([viewerOf(context), loadAccount(context, id)]);
  if (!account || account.deleted) return null;
  const shown = canSeeProfile(viewer, account) ? account : null;
  const content = async (): Promise<Record<string, unknown>> => ({
    ...contentOfProfile(account),
    data: await loadData(context, id),
  });
  return { shown, isOwn: id === viewer.id, mayReport: shown !== null, spaceIds: [], content };
}

/** A deleted space's case stays, so it is found with nothing in it. */
async function findSpace(context: Context, id: bigint): Promise<Found> {
  const viewer = await viewerOf(context);
  const [access] = await loadAccesses(context, viewer.id, [id]);
  const shown = access && canSeeSpace(viewer, access) ? access.space : null;
  const content = (): Record<string, unknown> | null => (access ? contentOfSpace(access.space) : null);
  return { shown, isOwn: access?.role === OWNER, mayReport: shown !== null, spaceIds: [], content };
}

/** Null if there is none, or if its account has been deleted. */
export function findTarget(context: Context, { sort, ownerId, post }: TargetKey): Promise<Found | null> {
  return post ? findPost(context, post) : (sort === 'account' ? findAccount : findSpace)(context, ownerId);
}

/** `staff` goes into the events of an account. */
export function lockTarget(
  writing: Writing,
  { sort, ownerId, post }: TargetKey,
  staff?: string,
): Promise<Target | null> {
  if (post) return lockPostTarget(writing, post);
  return sort === 'account' ? lockAccountTarget(writing, ownerId, staff) : lockSpaceTarget(writing, ownerId);
}
