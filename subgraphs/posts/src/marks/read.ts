import {
  byKeys,
  countWithOwnLinks,
  defineActorSource,
  defineRowsLoader,
  loadOwnLinks,
} from '@fanline/platform';
import type { Context, PageArgs } from '@fanline/platform';
import { isBlockedEitherWay, loadRelationship, pageOfActors, viewerOf } from '@fanline/users';
import type { Account, AccountConnection, Standing, Viewer } from '@fanline/users';
import type { PostKey } from '../pipeline/key.ts';
import { MARKED, MARKS, targetOf } from './association.ts';

const OF_POST = { author_id: 'bigint', post_id: 'bigint' };
const POST_KEY = 'author_id AS "authorId", post_id AS id';

const loadSlots = defineRowsLoader(
  byKeys<PostKey & { kind: string; count: number }>(
    'read-mark-counts-of-posts',
    `${POST_KEY}, kind, count`,
    'marker_counts',
    OF_POST,
    'OFFSET 0',
  ),
  ({ authorId, id }): [bigint, bigint] => [authorId, id],
);

/** The count as the index has it, which may lack the latest changes. */
export async function loadStoredCount(
  context: Context,
  { authorId, id }: PostKey,
  kind: string,
): Promise<number> {
  const slots = (await loadSlots(context, [authorId, id])) ?? [];
  return Math.max(
    0,
    slots.reduce((sum, slot) => sum + (slot.kind === kind ? slot.count : 0), 0),
  );
}

/** The caller's own mark is counted as it is now. */
export async function countMarks(context: Context, post: PostKey, kind: string): Promise<number> {
  const own = await loadOwnLinks(MARKS, context, (await viewerOf(context)).id);
  return own.size > 0 && own.has(targetOf(post, kind))
    ? countWithOwnLinks(MARKS, context, own, targetOf(post, kind))
    : loadStoredCount(context, post, kind);
}

export interface OwnMark extends PostKey {
  userId: bigint;
  kind: string;
  entryId: bigint | null;
}

const loadMarkRows = defineRowsLoader(
  byKeys<OwnMark>(
    'read-marks-on-posts',
    `user_id AS "userId", ${POST_KEY}, kind, entry_id AS "entryId"`,
    'marks',
    { user_id: 'bigint', ...OF_POST },
    `AND state = ${MARKED} OFFSET 0`,
  ),
  ({ userId, authorId, id }): [bigint, bigint, bigint] => [userId, authorId, id],
);

/** One account's marks on one post, from the authority. */
export const loadMarks = async (context: Context, userId: bigint | null, post: PostKey): Promise<OwnMark[]> =>
  (userId !== null && (await loadMarkRows(context, [userId, post.authorId, post.id]))) || [];

export const markersOf = defineActorSource(MARKS, MARKED);

/** The accounts that have marked a post, latest first. Across a block neither sees what the other does. */
export async function listMarkers(
  context: Context,
  target: string,
  args: PageArgs,
  isShown: (viewer: Viewer, account: Account, relationship: Standing) => boolean = () => true,
): Promise<AccountConnection> {
  const viewer = await viewerOf(context);
  return pageOfActors(context, args, markersOf(context, target, viewer.id), async (_row, account) => {
    const relationship = await loadRelationship(context, viewer.id, account.id);
    return viewer.isStaff || (!isBlockedEitherWay(relationship) && isShown(viewer, account, relationship));
  });
}
