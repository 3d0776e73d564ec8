import { countIn, defineActorSource, loadCounts, loadOwnEvents } from '@fanline/platform';
import type { Context, PageArgs } from '@fanline/platform';
import { isBlockedEitherWay, loadRelationship, pageOfActors, viewerOf } from '@fanline/users';
import type { Account, AccountConnection, Standing, Viewer } from '@fanline/users';
import { defineFact, ofPost, type HydratedPost } from '../hydration/facts.ts';
import type { PostKey } from '../hydration/key.ts';
import { defineOwnRows } from '../hydration/own-rows.ts';
import { MARKED, MARKS } from './association.ts';

/** One read gives a post's counts of every kind. The viewer's own marks are counted as they are now. */
export const MARK_COUNTS = defineFact(
  ofPost,
  (context, keys, viewerId) => loadCounts(MARKS, context, keys, viewerId),
  loadOwnEvents,
);

export const markCountOf = (post: HydratedPost, kind: string): number => countIn(MARK_COUNTS.of(post), kind);

interface OwnMark {
  kind: string;
  entryId: bigint | null;
}

// A mark that has ended has no `since`.
const ownMarks = defineOwnRows<OwnMark>(
  'marks',
  'num_nulls(since) = 0',
  ['kind', 'entry_id'],
  ([kind, entryId]) => ({
    kind: String(kind),
    entryId: entryId == null ? null : BigInt(entryId),
  }),
);

/** One account's marks on one post, from the forward table. */
export const loadMarks = async (context: Context, userId: bigint, post: PostKey): Promise<OwnMark[]> =>
  (await ownMarks.load(context, userId, post)) ?? [];

export const OWN_MARKS = ownMarks.fact;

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
