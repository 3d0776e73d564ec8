// Suggestions are the best accounts of a walk, and then popular accounts. A read uses the stored walk, or takes a smaller
// sample than the batch does if that no longer holds.
import {
  batchOf,
  DAY_MS,
  decodeCursor,
  encodeCursor,
  longRead,
  pageSize,
  perRequest,
  perRequestByKey,
  unlessOutage,
} from '@fanline/platform';
import type { Context, PageArgs, Statement } from '@fanline/platform';
import DataLoader from 'dataloader';
import { pageOfAccounts, type AccountConnection } from '../accounts/list.ts';
import { followedByCaller } from '../follows/ids.ts';
import { loadRelationship } from '../relationships/standing.ts';
import { isSuggestible } from '../visibility/rules.ts';
import { hiddenAmong } from './links.ts';
import { MOST_POPULAR, popularAccounts } from './popular.ts';
import { candidatesIn, readStored, storeWalk } from './stored.ts';
import { LIVE_SAMPLING, sharedConnections, walkFollows, type Candidate } from './walk.ts';

// Scores from here up are those of the walk. The ones below are the places of popular accounts.
const WALKED = 2 ** 32;

// A read must not wait for an import that holds the row.
const markActive: Statement<never> = {
  name: 'mark-active',
  text: `UPDATE following_counts SET active_at = $2 WHERE user_id = $1
    AND EXISTS (SELECT FROM following_counts WHERE user_id = $1 FOR UPDATE SKIP LOCKED)`,
};

async function candidatesOf(context: Context, userId: bigint, isFirstPage: boolean): Promise<Candidate[]> {
  const { platform } = context;
  const [stored] = await platform.db.query(readStored, userId);
  if (!stored || (stored.following === 0 && stored.lastFollowedAt === null)) return [];
  if (stored.following > 0 && Date.now() - (stored.activeAt?.getTime() ?? 0) > DAY_MS)
    await unlessOutage(platform.db.primary.query(markActive, userId, new Date()));
  const candidates = await candidatesIn(platform.db, stored, isFirstPage);
  if (candidates) return candidates;
  const found = await longRead(context, stored.following, () => walkFollows(platform, userId, LIVE_SAMPLING));
  await unlessOutage(storeWalk(platform.db.primary, userId, found));
  return found.candidates;
}

const bestFirst = (a: Candidate, b: Candidate): number => b.score - a.score || Number(a.id - b.id);

/** The account's whole list. */
async function rankedFor(context: Context, userId: bigint, isFirstPage: boolean): Promise<Candidate[]> {
  const [walked, popular] = await Promise.all([
    candidatesOf(context, userId, isFirstPage),
    popularAccounts(context.platform),
  ]);
  const walkedIds = new Set(walked.map(({ id }) => id));
  return [
    ...walked
      .map(({ id, score, mutualCount }) => ({ id, score: WALKED + score, mutualCount }))
      .toSorted(bestFirst),
    ...popular.flatMap((id, place) =>
      walkedIds.has(id) ? [] : { id, score: MOST_POPULAR - place, mutualCount: 0 },
    ),
  ];
}

// However many aliases ask for it, the list is made once for first pages and once for later ones.
const rankedOnce = perRequestByKey<boolean, Promise<Candidate[]>>();

/** The walk has no count for an account that is suggested for being popular, so it is counted here, once in a request. */
const mutualCounts = perRequest(
  (context) =>
    new DataLoader<bigint, number>(async (ids) => {
      const { db } = context.platform;
      const followed = (await followedByCaller(context)).map(String);
      const hidden = await hiddenAmong(db, followed);
      const connections = followed.filter((id) => !hidden.has(id));
      const counts = await sharedConnections(db, ids, connections);
      return ids.map((id) => counts.get(id) ?? 0);
    }),
);

export async function listSuggestions(
  context: Context,
  userId: bigint,
  args: PageArgs,
): Promise<AccountConnection<{ mutualCount: number }>> {
  const isFirstPage = args.after == null;
  const [score, id] = args.after == null ? [Infinity, 0n] : decodeCursor('suggestion', args.after);
  const page = await pageOfAccounts<Candidate>(
    context,
    { ...args, first: pageSize(args, 10) },
    {
      start: { id, score: Number(score), mutualCount: 0 },
      async source(after, limit) {
        const all = await rankedOnce(context, isFirstPage, () => rankedFor(context, userId, isFirstPage));
        return batchOf(all.filter((row) => bestFirst(row, after) > 0).slice(0, limit), limit);
      },
      holds: async (row, account) =>
        isSuggestible(account, await loadRelationship(context, userId, row.id), Date.now()),
      cursorOf: (row) => encodeCursor('suggestion', row.score, row.id),
    },
  );
  const popular = page.edges.filter((edge) => edge.score < WALKED);
  await Promise.all(popular.map(async (it) => (it.mutualCount = await mutualCounts(context).load(it.id))));
  return page;
}
