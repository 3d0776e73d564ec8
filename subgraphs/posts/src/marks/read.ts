import { byKeys, defineActorSource, defineRowsLoader, loadCounts } from '@fanline/platform';
import type { Context, PageArgs } from '@fanline/platform';
import { isBlockedEitherWay, loadRelationship, pageOfActors, viewerOf } from '@fanline/users';
import type { Account, AccountConnection, Standing, Viewer } from '@fanline/users';
import { defineFact, ofViewerAndPost, type HydratedPost } from '../hydration/facts.ts';
import { keyText, type PostKey } from '../hydration/key.ts';
import { MARKED, MARKS } from './association.ts';

/** One read gives a post's counts of every kind. The viewer's own marks are counted as they are now. */
export const MARK_COUNTS = defineFact(keyText, async (context, keys, viewerId) => {
  const countOf = await loadCounts(MARKS, context, keys, viewerId);
  return keys.map((key) => (kind: string) => countOf(`${key}:${kind}`));
});

export const markCountOf = (post: HydratedPost, kind: string): number => MARK_COUNTS.of(post)?.(kind) ?? 0;

export interface OwnMark extends PostKey {
  userId: bigint;
  kind: string;
  entryId: bigint | null;
}

const loadMarkRows = defineRowsLoader(
  byKeys<OwnMark>(
    'read-marks-on-posts',
    `user_id AS "userId", author_id AS "authorId", post_id AS id, kind, entry_id AS "entryId"`,
    'marks',
    { user_id: 'bigint', author_id: 'bigint', post_id: 'bigint' },
    `AND state = ${MARKED} OFFSET 0`,
  ),
  ({ userId, authorId, id }): [bigint, bigint, bigint] => [userId, authorId, id],
);

/** One account's marks on one post, from the forward table. */
export const loadMarks = async (context: Context, userId: bigint, post: PostKey): Promise<OwnMark[]> =>
  (await loadMarkRows(context, [userId, post.authorId, post.id])) ?? [];

export const OWN_MARKS = defineFact(ofViewerAndPost, loadMarkRows.many);

export const isMarkedByViewer = (post: HydratedPost, kind: string): boolean =>
  OWN_MARKS.of(post)?.some((mark) => mark.kind === kind) ?? false;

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
