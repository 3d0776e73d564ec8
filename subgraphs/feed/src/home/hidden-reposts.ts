// A follower may hide one account's reposts. Timelines still get them, so the choice works at once, both ways.
import type { Context } from '@fanline/platform';
import { merge, newestOf, type Entries, type Rule, type Wanted } from '@fanline/posts';
import { knownStandings } from '@fanline/users';

/** A hidden repost is no entry of the feed, so another account's repost of that post is no echo of it. */
export const REPOSTS_SHOWN: Rule = {
  name: 'reposts shown',
  cause: 'this account has hidden the reposts of that one',
  allows: ({ repost }) => !repost || repost.relationship.showsReposts,
};

/**
 * As `newestOf`, but it passes over the reposts that the request knows to be hidden, by an index that has none. It reads
 * nothing to find out: the rules have loaded the reader's row about each reposter of an earlier batch.
 */
export async function newestForReader(
  context: Context,
  authorIds: bigint[],
  wanted: Wanted,
  readerId: bigint,
): Promise<Entries> {
  const hidden = new Set<bigint>();
  for (const [id, { showsReposts }] of knownStandings(context, readerId)) if (!showsReposts) hidden.add(id);
  if (hidden.size === 0) return newestOf(context, authorIds, wanted, readerId);
  const withoutReposts = { ...wanted, filter: { ...wanted.filter, reposts: false } };
  const batches = await Promise.all([
    newestOf(
      context,
      authorIds.filter((id) => !hidden.has(id)),
      wanted,
      readerId,
    ),
    newestOf(
      context,
      authorIds.filter((id) => hidden.has(id)),
      withoutReposts,
      readerId,
    ),
  ]);
  return merge(batches, wanted.limit);
}
