// Suggestions are the best accounts of a sampled walk of two hops, and then popular accounts. A read uses the batch's
// result. It takes a smaller sample itself if none is stored, or if the number of follows has moved by a tenth.
import {
  batchOf,
  DAY_MS,
  decodeCursor,
  encodeCursor,
  longRead,
  pageSize,
  perRequest,
  unlessOutage,
} from '@fanline/platform';
import type { Context, PageArgs, Statement } from '@fanline/platform';
import DataLoader from 'dataloader';
import { requireAccount } from '../accounts/caller.ts';
import { pageOfAccounts, type AccountConnection } from '../accounts/list.ts';
import { followedByCaller } from '../follows/ids.ts';
import { loadRelationship } from '../relationships/standing.ts';
import { isSuggestible } from '../visibility/rules.ts';
import { storeSuggestions } from './batch.ts';
import { popularAccounts } from './popular.ts';
import { LIVE_SAMPLING, sharedConnections, walkTwoHops, type Count } from './two-hop.ts';

// Scores from here up are shared connections; those below are popular accounts, by follower count.
const SHARED = 2n ** 32n;

interface Stored {
  following: number;
  activeAt: Date | null;
  followedThen: number | null;
  ids: string[] | null;
  counts: number[] | null;
}

const readStored: Statement<Stored> = {
  name: 'read-suggestions',
  text: `SELECT c.following, c.active_at AS "activeAt", s.following AS "followedThen",
    s.candidate_ids AS ids, s.mutual_counts AS counts
    FROM following_counts c LEFT JOIN suggestions s ON s.user_id = c.user_id WHERE c.user_id = $1`,
};

// A read must not wait for an import that holds the row.
const markActive: Statement<never> = {
  name: 'mark-active',
  text: `UPDATE following_counts SET active_at = $2 WHERE user_id = $1
    AND EXISTS (SELECT FROM following_counts WHERE user_id = $1 FOR UPDATE SKIP LOCKED)`,
};

async function candidatesOf(context: Context, userId: bigint): Promise<Count[]> {
  const { platform } = context;
  const [stored] = await platform.db.query(readStored, userId);
  if (!stored || stored.following === 0) return [];
  const { following, activeAt, followedThen, ids, counts } = stored;
  if (Date.now() - (activeAt?.getTime() ?? 0) > DAY_MS)
    await unlessOutage(platform.db.primary.query(markActive, userId, new Date()));
  // A newcomer's first follows change everything, and cannot wait for the batch.
  if (!ids || followedThen === null || Math.abs(following - followedThen) > followedThen / 10) {
    const found = await longRead(context, following, () => walkTwoHops(platform, userId, LIVE_SAMPLING));
    await unlessOutage(storeSuggestions(platform.db, userId, found));
    return found.candidates;
  }
  return ids.map((id, index) => ({ id: BigInt(id), count: counts?.[index] ?? 0 }));
}

interface Ranked {
  id: bigint;
  score: bigint;
  mutualCount: number;
}

/** The caller's whole list, best first. It is computed once in a request, however many aliases ask for it. */
const rankedForCaller = perRequest(async (context): Promise<Ranked[]> => {
  const { platform } = context;
  const { id } = await requireAccount(context);
  const [known, popular] = await Promise.all([candidatesOf(context, id), popularAccounts(platform)]);
  const knownIds = new Set(known.map((row) => row.id));
  return [
    ...known.map((row) => ({ id: row.id, score: SHARED + BigInt(row.count), mutualCount: row.count })),
    ...popular
      .filter((row) => !knownIds.has(row.id))
      .map((row) => ({ id: row.id, score: BigInt(row.count), mutualCount: 0 })),
  ];
});

/** The walk has no count for an account that is suggested for being popular, so it is counted here, once in a request. */
const mutualCounts = perRequest(
  (context) =>
    new DataLoader<bigint, number>(async (ids) => {
      const counts = await sharedConnections(context.platform.db, ids, await followedByCaller(context));
      return ids.map((id) => counts.get(id) ?? 0);
    }),
);

export async function listSuggestions(
  context: Context,
  userId: bigint,
  args: PageArgs,
): Promise<AccountConnection<{ mutualCount: number }>> {
  const [score, id] = args.after == null ? [2n * SHARED, 0n] : decodeCursor('suggestion', args.after);
  const page = await pageOfAccounts<Ranked>(
    context,
    { ...args, first: pageSize(args, 10) },
    {
      start: { id, score, mutualCount: 0 },
      async source(after, limit) {
        const isLater = (row: Ranked): boolean =>
          row.score < after.score || (row.score === after.score && row.id > after.id);
        return batchOf((await rankedForCaller(context)).filter(isLater).slice(0, limit), limit);
      },
      holds: async (row, account) =>
        isSuggestible(account, await loadRelationship(context, userId, row.id), Date.now()),
      cursorOf: (row) => encodeCursor('suggestion', row.score, row.id),
    },
  );
  const popular = page.edges.filter((edge) => edge.score < SHARED);
  await Promise.all(popular.map(async (it) => (it.mutualCount = await mutualCounts(context).load(it.id))));
  return page;
}
