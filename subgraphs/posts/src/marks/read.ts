import {
  byKeys,
  countWithOwnLinks,
  defineActorSource,
  defineRowsLoader,
  loadOwnLinks,
  perRequest,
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

const sumOf = (slots: { kind: string; count: number }[] | null, kind: string): number =>
  Math.max(0, slots?.reduce((sum, slot) => sum + (slot.kind === kind ? slot.count : 0), 0) ?? 0);

const ownLinksOf = perRequest(async (context) => loadOwnLinks(MARKS, context, (await viewerOf(context)).id));

/** One count for each kind. The caller's own marks are counted as they are now. */
export async function countMarks(context: Context, post: PostKey, kinds: string[]): Promise<number[]> {
  const own = await ownLinksOf(context);
  const slots = await loadSlots(context, [post.authorId, post.id]);
  if (own.size === 0) return kinds.map((kind) => sumOf(slots, kind));
  return Promise.all(
    kinds.map(async (kind) =>
      own.has(targetOf(post, kind))
        ? countWithOwnLinks(MARKS, context, own, targetOf(post, kind))
        : sumOf(slots, kind),
    ),
  );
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

/** One account's marks on one post, from the forward table. */
export const loadMarks = async (context: Context, userId: bigint | null, post: PostKey): Promise<OwnMark[]> =>
  (userId !== null && (await loadMarkRows(context, [userId, post.authorId, post.id]))) || [];

const markersOf = defineActorSource(MARKS, MARKED);

/** The accounts that have marked a post, latest first. One that blocks the caller, or that the caller blocks, is left out. */
export async function listMarkers(
  context: Context,
  target: string,
  args: PageArgs,
  isShown: (viewer: Viewer, account: Account, relationship: Standing) => boolean | Promise<boolean> = () =>
    true,
): Promise<AccountConnection> {
  const viewer = await viewerOf(context);
  return pageOfActors(context, args, markersOf(context, target, viewer.id), async (_row, account) => {
    const relationship = await loadRelationship(context, viewer.id, account.id);
    return viewer.isStaff || (!isBlockedEitherWay(relationship) && isShown(viewer, account, relationship));
  });
}
