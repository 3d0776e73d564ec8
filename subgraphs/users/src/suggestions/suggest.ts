import {
  decodeCursor,
  encodeCursor,
  pageSize,
  type Context,
  type PageArgs,
  type Platform,
  type Statement,
} from '@fanline/platform';
import type { Count } from '../graph/counts.ts';
import { loadEdge } from '../graph/edge.ts';
import { followedIds } from '../graph/followed.ts';
import type { Parties } from '../graph/parties.ts';
import { changeEdge } from '../graph/transition.ts';
import { isSuggestible } from '../visibility.ts';
import { walkToPage, type AccountConnection } from '../walk.ts';
import { storeSuggestions } from './batch.ts';
import { popularAccounts } from './popular.ts';
import { LIVE_SAMPLING, sharedConnections } from './two-hop.ts';

const DAY_MS = 86_400_000;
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

async function candidatesOf(platform: Platform, userId: bigint): Promise<Count[]> {
  const [stored] = await platform.db.query(readStored, userId);
  if (!stored || stored.following === 0) return [];
  const { following, activeAt, followedThen, ids, counts } = stored;
  if (Date.now() - (activeAt?.getTime() ?? 0) > DAY_MS)
    await platform.db.query(markActive, userId, new Date());
  // A newcomer's first follows change everything, and cannot wait for the batch.
  if (!ids || followedThen === null || Math.abs(following - followedThen) > followedThen / 10) {
    return storeSuggestions(platform, userId, LIVE_SAMPLING);
  }
  return ids.map((id, index) => ({ id: BigInt(id), count: counts?.[index] ?? 0 }));
}

export async function listSuggestions(
  context: Context,
  userId: bigint,
  args: PageArgs,
): Promise<AccountConnection<{ mutualCount: number }>> {
  const [score, id] = args.after == null ? [2n * SHARED, 0n] : decodeCursor('suggestion', args.after);
  const first = pageSize(args, 10);
  const [known, popular] = await Promise.all([
    candidatesOf(context.platform, userId),
    popularAccounts(context.platform),
  ]);
  const knownIds = new Set(known.map((row) => row.id));
  const ranked = [
    ...known.map((row) => ({ id: row.id, score: SHARED + BigInt(row.count), mutualCount: row.count })),
    ...popular
      .filter((row) => !knownIds.has(row.id))
      .map((row) => ({ id: row.id, score: BigInt(row.count), mutualCount: 0 })),
  ];
  const page = await walkToPage(
    context,
    { ...args, first },
    {
      start: { id, score, mutualCount: 0 },
      next: (after, limit) =>
        Promise.resolve(
          ranked
            .filter((row) => row.score < after.score || (row.score === after.score && row.id > after.id))
            .slice(0, limit),
        ),
      keep: async (row, account) =>
        isSuggestible(account, await loadEdge(context, userId, row.id), Date.now()),
      cursorOf: (row) => encodeCursor('suggestion', row.score, row.id),
    },
  );
  const unwalked = page.edges.filter((edge) => edge.score < SHARED);
  if (unwalked.length > 0) {
    const shared = await sharedConnections(
      context.platform,
      unwalked,
      await followedIds(context.platform, userId),
    );
    for (const edge of unwalked) edge.mutualCount = shared.get(edge.id) ?? 0;
  }
  return page;
}

export const dismissSuggestion = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeEdge(platform, me.id, user.id, () => ({ dismissed: true }));
