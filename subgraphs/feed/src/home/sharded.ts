// What `statements.ts` asks in one statement, as Citus needs it: in a few short reads, each of one table.
import { defineRead, type Context, type Read } from '@fanline/platform';
import { loadMutedWords, newestOf, newestOfFewOnShards, type Candidate, type Wanted } from '@fanline/posts';
import {
  FOLLOWING,
  isPlainFollowSql,
  loadAccount,
  noAccount,
  plainFollow,
  UNMUTED_FOLLOW_SQL,
  unmutedFollowedIds,
} from '@fanline/users';
import type { StampParts } from '../timelines/stamp.ts';
import { FEW_PULLED, type HomeRead } from './reader.ts';

const types = { readerId: 'bigint', oldestId: 'bigint', authorIds: 'bigint[]', now: 'timestamptz' };

const onReadersNode = <Row extends object>(name: string, text: string): Read<Row> =>
  defineRead({ name, types, text, ofEach: true });

// Every node has a copy of these two tables. Naming the reader only sends the reads along with the reader's others.
const readEpoch = onReadersNode<{ epoch: bigint }>(
  'read-epoch',
  'SELECT epoch FROM timeline_epoch WHERE :readerId IS NOT NULL',
);
const readPulled = onReadersNode<{ id: bigint }>(
  'read-pulled-authors',
  `SELECT author_id AS id FROM pull_authors WHERE :readerId IS NOT NULL AND post_id >= :oldestId LIMIT ${FEW_PULLED + 1}`,
);

const readPulledAmongFollowed = onReadersNode<{ id: bigint }>(
  'read-pulled-among-followed',
  `SELECT author_id AS id FROM relationships JOIN pull_authors ON author_id = other_id
    WHERE user_id = :readerId AND state = ${FOLLOWING} AND post_id >= :oldestId`,
);

const readFollowed = onReadersNode<{ id: bigint; isPlainFollow: boolean }>(
  'read-followed-among',
  `SELECT other_id AS id, ${isPlainFollowSql('relationships')} AS "isPlainFollow" FROM relationships
    WHERE user_id = :readerId AND other_id = ANY(:authorIds) AND ${UNMUTED_FOLLOW_SQL}`,
);

interface Counts {
  following: number;
  followsStarted: number | null;
}

const readCounts = onReadersNode<Counts>(
  'read-counts-of-reader',
  'SELECT following, follows_started AS "followsStarted" FROM following_counts WHERE user_id = :readerId',
);

async function readReader(context: Context, { readerId, subject }: HomeRead): Promise<Counts> {
  const [account, [counts = { following: 0, followsStarted: null }]] = await Promise.all([
    loadAccount(context, readerId),
    readCounts(context.platform.db, { readerId }),
    loadMutedWords(context, readerId),
  ]);
  if (account?.subject !== subject || account.deleted) throw noAccount();
  return counts;
}

/** By id, whether each of the pushed and pulled authors that the reader follows unmuted has a plain follow. */
async function readAuthors(
  { platform: { db } }: Context,
  readerId: bigint,
  oldestId: bigint,
  pushed: bigint[],
): Promise<Map<bigint, boolean>> {
  let pulled = await readPulled(db, { readerId, oldestId });
  if (pulled.length > FEW_PULLED) pulled = await readPulledAmongFollowed(db, { readerId, oldestId });
  const authorIds = [...pushed, ...pulled.map(({ id }) => id)];
  const followed = await readFollowed(db, { readerId, authorIds, now: new Date() });
  return new Map(followed.map(({ id, isPlainFollow }) => [id, isPlainFollow]));
}

export async function readWindowOnShards(
  context: Context,
  read: HomeRead,
  wanted: Wanted,
  pushed: bigint[],
): Promise<{ stamp: StampParts; candidates: Candidate[] }> {
  const { platform } = context;
  const { readerId, withOwn } = read;
  const [{ followsStarted }, [current], authors] = await Promise.all([
    readReader(context, read),
    readEpoch(platform.db, { readerId }),
    readAuthors(context, readerId, wanted.range.oldest.id, pushed),
  ]);
  const posts = await newestOfFewOnShards(
    platform,
    [...(withOwn ? [readerId] : []), ...authors.keys()],
    wanted,
    readerId,
  );
  return {
    stamp: { epoch: current?.epoch ?? 0n, followsStarted },
    candidates: posts.map((post) => ({
      id: post.id,
      authorId: post.authorId,
      post,
      relationship: authors.get(post.authorId) ? plainFollow(readerId, post.authorId) : undefined,
    })),
  };
}

export async function readAllFollowedOnShards(
  context: Context,
  read: HomeRead,
  wanted: Wanted,
): Promise<{ following: number; candidates: Candidate[] }> {
  const { platform } = context;
  const { readerId, withOwn } = read;
  const [{ following }, followed] = await Promise.all([
    readReader(context, read),
    unmutedFollowedIds(platform, readerId),
  ]);
  return {
    following,
    candidates: await newestOf(platform, withOwn ? [readerId, ...followed] : followed, wanted, readerId),
  };
}
