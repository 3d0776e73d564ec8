// The rules and the fields of a page ask for the viewer's own rows step by step, as they learn which posts are linked.
// Shared rows tell most of that beforehand, so one round can read it all. What this misses is only read later.
import type { Context } from '@fanline/platform';
import { loadMemberships, loadStandings } from '@fanline/users';
import type { Need } from './facts.ts';
import { keyOf, type PostKey } from './key.ts';
import { loadRows } from './load.ts';
import { rangeOf } from './own-rows.ts';
import type { ShownRow } from './post.ts';

/** `more` has what the page's source will ask about besides: other accounts, and a range in which more posts may join. */
export async function readAhead(
  context: Context,
  viewerId: bigint,
  entries: ShownRow[],
  needs: Need[],
  more?: { accountIds: bigint[]; lowId: bigint; highId: bigint },
): Promise<void> {
  const reposted = entries
    .map((row) => keyOf(row.repostAuthorId, row.repostId))
    .filter((key): key is PostKey => key !== null);
  const accountIds = [...(more?.accountIds ?? [])];
  const postIds = more ? [more.lowId, more.highId] : [];
  const spaceIds: bigint[] = [];
  for (const row of [...entries, ...(await loadRows(context, reposted))]) {
    if (!row) continue;
    accountIds.push(row.authorId);
    for (const id of row.spaceIds) spaceIds.push(id);
    if (row.repostId === null) postIds.push(row.id);
    if (row.quoteAuthorId !== null) accountIds.push(row.quoteAuthorId);
    if (row.rootAuthorId !== null) accountIds.push(row.rootAuthorId);
  }
  if (postIds.length === 0) return;
  const range = rangeOf(postIds);
  // A failure is met again by whatever needs those rows.
  await Promise.allSettled([
    loadStandings(context, viewerId, accountIds),
    spaceIds.length > 0 ? loadMemberships(context, viewerId, spaceIds) : undefined,
    ...Array.from(new Set(needs), async (need) => need.readAhead?.(context, viewerId, range)),
  ]);
}
