import type { Context } from '@fanline/platform';
import {
  checkEntries,
  listOfFeed,
  loadEngagement,
  loadMutedWords,
  loadRows,
  ofPost,
  readAhead,
  readPosts,
  TOP,
  WHOLE_FEED,
} from '@fanline/posts';
import type { Engagement, PostEdge, PostKey, PostList, VisiblePost } from '@fanline/posts';
import { latestUnmutedIds } from '@fanline/users';
import { homeOf } from '../home/home.ts';
import type { Offer } from './offer.ts';
import { forYouOf, NOT_LIMITED, type Pick } from './rules.ts';
import { SOURCES, type Reader, type Source } from './sources.ts';

const MOST_CANDIDATES = 500;
const FROM_HOME = 300;
const MOST_FOLLOWED = 500;
const FEWEST_IN_A_BATCH = 50;

export interface Candidate {
  pick: Pick;
  post: VisiblePost;
  counts: Engagement;
}

/** By the post's `keyText`. The counts are missing unless the source had them. */
type Found = Map<string, Omit<Candidate, 'counts'> & { counts?: Engagement }>;

/**
 * The posts' rows, or the key of one that has none. It loads the reader's rows about all their accounts in one statement, where
 * the rules would send one for each slice of posts and each kind of link.
 */
async function loadAhead(context: Context, readerId: bigint, keys: PostKey[]): Promise<PostKey[]> {
  const rows = await loadRows(context, keys);
  await readAhead(
    context,
    readerId,
    rows.filter((row) => row !== null),
    [],
  );
  return keys.map((key, at) => rows[at] ?? key);
}

async function newestOfHome(context: Context, { id: readerId, latestFollowed }: Reader): Promise<PostEdge[]> {
  // A timeline seldom has so many entries, and a few hundred authors' newest ones come from memory.
  const followedIds = latestFollowed.length < MOST_FOLLOWED ? latestFollowed : undefined;
  // Keeping each post once costs far less than the rule against echoes.
  const read = { withoutOwn: true, withEchoes: true, followedIds };
  const list = listOfFeed(context, homeOf(readerId, WHOLE_FEED, read), TOP);
  const source: PostList['source'] = async (after, limit) => {
    const batch = await list.source(after, limit);
    return batch && { candidates: await loadAhead(context, readerId, batch.candidates), next: batch.next };
  };
  return (
    await readPosts(context, { ...list, rules: [...(list.rules ?? []), NOT_LIMITED], source }, FROM_HOME)
  ).edges;
}

async function addOffers(
  context: Context,
  readerId: bigint,
  found: Found,
  { reason, most }: Source,
  offers: Offer[],
): Promise<void> {
  const size = Math.min(found.size + most, MOST_CANDIDATES);
  const reading = forYouOf(readerId, () => false);
  const waiting = offers.filter(({ name }) => !found.has(name));
  while (waiting.length > 0 && found.size < size) {
    const some = waiting.splice(0, Math.max(size - found.size, FEWEST_IN_A_BATCH));
    const rows = await loadAhead(
      context,
      readerId,
      some.map(({ post }) => post),
    );
    for (const [at, entry] of (await checkEntries(context, reading, rows)).entries()) {
      if (!entry || found.size >= size) continue;
      const [{ likerId = 0n, counts }, post] = [some[at] as Offer, entry.node];
      found.set(ofPost(post), {
        pick: { id: post.id, authorId: post.authorId, reason, likerId },
        post,
        counts,
      });
    }
  }
}

/** Each post once, with the first reason that fits it. */
export async function gatherCandidates(context: Context, readerId: bigint): Promise<Candidate[]> {
  const [latestFollowed] = await Promise.all([
    latestUnmutedIds(context.platform, readerId, MOST_FOLLOWED),
    // The rules will need these, and here they share a round trip.
    loadMutedWords(context, readerId),
  ]);
  const reader = { id: readerId, latestFollowed };
  const [home, ...offers] = await Promise.all([
    newestOfHome(context, reader),
    ...SOURCES.map((source) => source.offers(context, reader)),
  ]);
  const found: Found = new Map();
  // Of two entries of one post, the older stands. That is the post itself, if it is there.
  for (const { key, node: post } of home) {
    const pick: Pick = { id: key.id, authorId: key.authorId, reason: 'FOLLOWED', likerId: 0n };
    if (post.authorId !== readerId) found.set(ofPost(post), { pick, post, counts: undefined });
  }
  for (const [at, source] of SOURCES.entries())
    await addOffers(context, readerId, found, source, offers[at] ?? []);

  const uncounted = [...found.values()].filter(({ counts }) => !counts);
  const counted = await loadEngagement(
    context,
    uncounted.map(({ post }) => post),
  );
  for (const [at, candidate] of uncounted.entries()) candidate.counts = counted[at];
  return [...found.values()] as Candidate[];
}
