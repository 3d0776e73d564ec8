// Which posts have been marked lately. Quiet reactions and votes do not count. These only give candidates; the caller's rules decide about each.
import { DAY_MS, dayOf, defineLoader, defineOwnRead, keptInMemory, oncePer } from '@fanline/platform';
import type { Config, Context, Platform, Statement } from '@fanline/platform';
import { canSeeProfile, loadAccount } from '@fanline/users';
import { keyInText, type PostKey } from '../hydration/key.ts';
import { REACTIONS_TOPIC, signalsOf } from './association.ts';
import { IS_BALLOT_SQL } from './ballots.ts';
import { kindsOf } from './settings.ts';

// The largest slots stand in for the largest sums, which would need a scan of every marked post.
const readLargest: Statement<PostKey> = {
  name: 'read-most-marked',
  text: `SELECT post_id AS id, author_id AS "authorId" FROM marker_days
    WHERE num_nulls(day) = 0 AND day = $1 AND count > 0 AND kind = ANY($3::text[]) ORDER BY count DESC LIMIT $2`,
};

/** The posts with the most reactions or reposts on each of the last UTC days. A post can come more than once. */
export async function mostMarked(
  { db, config }: Platform,
  days: number,
  ofEachDay: number,
): Promise<PostKey[]> {
  const reads = Array.from({ length: days }, (_day, back) =>
    db.query(readLargest, dayOf(new Date()) - back, ofEachDay, signalsOf(config)),
  );
  // The days take turns, or today's posts would lose to those that have had a whole day.
  const placed = (await Promise.all(reads)).flatMap((posts) => posts.map((post, place) => ({ post, place })));
  return placed.toSorted((a, b) => a.place - b.place).map(({ post }) => post);
}

export interface Reaction extends PostKey {
  /** The post's `keyText`. */
  name: string;
  userId: bigint;
  sinceMs: number;
}

const OF_EACH_ACCOUNT = 20;
const OLDEST_MS = 2 * DAY_MS;
const NOBODY = { id: null, isStaff: false };

/** Each reaction is a time and a post's key with a space between them. */
const readLatest: Statement<{ userId: bigint; reactions: string }> = {
  name: 'read-latest-reactions',
  text: `SELECT reactor.id AS "userId", reactions FROM users AS reactor, LATERAL (
      SELECT string_agg((extract(epoch FROM since) * 1000)::bigint::text || ' ' || author_id::text || ':' || post_id::text, ',') AS reactions
      FROM (SELECT since, author_id, post_id FROM marks WHERE user_id = reactor.id AND kind = $2 AND since IS NOT NULL AND since >= $3
        ORDER BY since DESC LIMIT ${OF_EACH_ACCOUNT}) AS latest
    ) AS own WHERE reactor.id = ANY($1::bigint[]) AND reactions IS NOT NULL`,
};

function toReaction(userId: bigint, text: string): Reaction {
  const [since, name = ''] = text.split(' ');
  const { id, authorId } = keyInText(name);
  return { id, authorId, name, userId, sinceMs: Number(since) };
}

/** For each kind, the accounts' latest reactions. They are loaded again once the index has taken a change. */
const loadersOf = oncePer((config: Config) =>
  kindsOf(config).loud.map((kind) =>
    keptInMemory(
      REACTIONS_TOPIC,
      defineLoader<bigint, Reaction[]>({
        fetch: async (db, ids) =>
          (await db.query(readLatest, ids, kind, new Date(Date.now() - OLDEST_MS))).map(
            ({ userId, reactions }) => reactions.split(',').map((text) => toReaction(userId, text)),
          ),
        keyOf: ([first]) => first?.userId as bigint,
      }),
    ),
  ),
);

/** The accounts' reactions of the last two days, account by account. Quiet ones and those of hidden accounts are left out. */
export async function latestReactions(context: Context, userIds: bigint[]): Promise<Reaction[]> {
  const [accounts, ofKinds] = await Promise.all([
    loadAccount.many(context, userIds),
    Promise.all(loadersOf(context.platform.config).map((load) => load.many(context, userIds))),
  ]);
  const [all, oldestMs]: [Reaction[], number] = [[], Date.now() - OLDEST_MS];
  for (const [at, account] of accounts.entries())
    for (const lists of account && canSeeProfile(NOBODY, account) ? ofKinds : [])
      for (const reaction of lists[at] ?? []) if (reaction.sinceMs >= oldestMs) all.push(reaction);
  return all;
}

/** Each is a post's key, a space and a kind. */
const readOwn = defineOwnRead<string[]>({
  name: 'read-own-marks-on-newest-posts',
  types: { userId: 'bigint' },
  text: `SELECT array(SELECT author_id::text || ':' || post_id::text || ' ' || kind FROM (
    SELECT * FROM marks WHERE user_id = :userId AND num_nulls(since) = 0 ORDER BY post_id DESC LIMIT 50) AS own WHERE NOT ${IS_BALLOT_SQL})`,
});

/** The `keyText` of the newest posts that the account has reposted or reacted to. `liked` is without the quiet reactions. */
export async function newestMarkedBy(
  { db, config }: Platform,
  userId: bigint,
): Promise<Record<'all' | 'liked', Set<string>>> {
  const [signals, names] = [signalsOf(config), { all: new Set<string>(), liked: new Set<string>() }];
  for (const mark of (await readOwn(db, { userId })) ?? []) {
    const [name = '', kind = ''] = mark.split(' ');
    names.all.add(name);
    if (signals.includes(kind)) names.liked.add(name);
  }
  return names;
}
