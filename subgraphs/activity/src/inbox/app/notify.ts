// `notify` stores its items before it answers. So an accepted call is never lost, the app's data is in no event, and a
// campaign can go no faster than its items are stored.
import { hash } from 'node:crypto';
import {
  backgroundContext,
  badInput,
  checkClientId,
  checkCount,
  checkData,
  checkText,
  dayOf,
  defineGate,
  MAX_SUBJECT_LENGTH,
  slicesOf,
} from '@fanline/platform';
import type { Context } from '@fanline/platform';
import { findPost, noSuchPost } from '@fanline/posts';
import {
  findSpaceByPublicId,
  idsOfSubjects,
  loadAccountByKey,
  noSuchSpace,
  requireStaffWriter,
  subjectKey,
} from '@fanline/users';
import type { NotifyInput } from '../../generated/resolvers.ts';
import { keyOf } from '../key.ts';
import { isShown } from '../notify.ts';
import { checkItemKind } from '../topic.ts';
import { APP } from '../types.ts';
import { noSuchActor, storeCall, type AppCall } from './store.ts';

const MOST_SUBJECTS = 1000;
/** Each inbox has a copy of the data, and a push message must hold it. */
const MOST_DATA_BYTES = 2048;
const MOST_GROUP_KEY = 200;
/** The events of a call with more subjects than this have a lane of their own, so that a campaign delays no other work. */
const MOST_IN_GRAPH_LANE = 100;
/** An inbox is locked for one transaction, and the process serves others between two. */
const INBOXES_IN_A_TRANSACTION = 250;

const requireUpgraded = defineGate('Notifying');

/** An item's key is part of its id and its events, so it holds the app's keys only as hashes. */
const hashOf = (text: string): string => hash('sha256', text).slice(0, 32);

function checkGroupKey(groupKey: string): string {
  if (groupKey === '') throw badInput('groupKey', 'must not be empty');
  return checkText('groupKey', groupKey, MOST_GROUP_KEY);
}

async function requireActor(context: Context, subject: string): Promise<bigint> {
  const account = await loadAccountByKey(
    context,
    subjectKey(checkText('actorSubject', subject, MAX_SUBJECT_LENGTH)),
  );
  if (account?.deleted !== false) throw noSuchActor();
  return account.id;
}

async function toCall(context: Context, input: NotifyInput): Promise<AppCall> {
  const { actorSubject, postId, spaceId, groupKey } = input;
  const kind = checkItemKind('kind', input.kind);
  const callHash = hashOf(checkClientId(input.clientId));
  const detail = `${kind}_${groupKey == null ? callHash : hashOf(checkGroupKey(groupKey))}`;
  const data = input.data == null ? null : checkData('data', input.data, MOST_DATA_BYTES);
  const [actorId, post, space] = await Promise.all([
    actorSubject == null ? null : requireActor(context, actorSubject),
    postId == null ? undefined : findPost(context, postId),
    spaceId == null ? undefined : findSpaceByPublicId(context, spaceId),
  ]);
  if (post === null) throw noSuchPost('postId');
  if (space === null) throw noSuchSpace('spaceId');
  const at = new Date();
  const item = { type: APP, accountId: 0n, day: groupKey == null ? undefined : dayOf(at), detail };
  return {
    key: keyOf(item),
    callHash,
    action: { ...item, accountId: post?.authorId ?? 0n, postId: post?.id, spaceId: space?.id, actorId, at },
    data,
    lane: input.subjects.length > MOST_IN_GRAPH_LANE ? 'bulk' : 'graph',
  };
}

/** Returns how many inboxes have the call's item now. */
export async function notify(context: Context, input: NotifyInput): Promise<number> {
  const { platform } = context;
  await requireStaffWriter(context);
  await requireUpgraded(platform);
  for (const subject of checkCount('subjects', input.subjects, MOST_SUBJECTS))
    checkText('subjects', subject, MAX_SUBJECT_LENGTH);
  const call = await toCall(context, input);
  let accepted = 0;
  for (const subjects of slicesOf([...new Set(input.subjects)], INBOXES_IN_A_TRANSACTION)) {
    const ownerIds = (await idsOfSubjects(platform, subjects))
      .filter((id) => id !== null)
      .filter((id) => id !== call.action.actorId);
    const checking = backgroundContext(platform, 'inbox');
    const areShown = await Promise.all(
      ownerIds.map((ownerId) => isShown(checking, { ownerId, ...call.action })),
    );
    accepted += await storeCall(
      platform,
      call,
      ownerIds,
      new Set(ownerIds.filter((_id, at) => areShown[at])),
    );
  }
  return accepted;
}
