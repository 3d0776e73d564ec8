import type { Context } from '@fanline/platform';
import {
  checkEntries,
  listOfFeed,
  loadEngagement,
  loadRows,
  ofPost,
  readAhead,
  readPosts,
  TOP,
} from '@fanline/posts';
import type { Engagement, PostEdge, PostKey, PostList, VisiblePost } from '@fanline/posts';
import { homeOf } from '../home/home.ts';
import { likedByFollowed } from './liked.ts';
import type { Offer } from './offer.ts';
import type { Pace } from './pace.ts';
import { popularPosts } from './popular.ts';
import { MOST_FOLLOWED, type Reader } from './reader.ts';
import { forYouOf, NOT_LIMITED, type Pick, type Reason } from './rules.ts';
import { likedBySimilar } from './similar.ts';

const MOST_CANDIDATES = 400;
const FROM_HOME = 200;
const FROM_FOLLOWED_LIKERS = 100;
const FROM_SIMILAR_LIKERS = 50;
/** A batch has so many more offers than are wanted, since some will be hidden. */
const SPARE = 15;

export interface Candidate {
  /** The post's `keyText`. */
  name: string;
  pick: Pick;
  post: VisiblePost;
  counts: Engagement;
}

export interface Gathered {
  candidates: Candidate[];
  /** These two are by a post's name. The first has only popular posts. */
  paces: Map<string, Pace>;
  /** The highest is 1. */
  similarities: Map<string, number>;
}

/** By name. The counts are missing unless the source had them. */
type Found = Map<string, Omit<Candidate, 'counts'> & { counts: Engagement | undefined }>;

/** A source outside the home feed only offers posts, best first and each once. `most` is how many of them are looked at. */
type Source = [reason: Reason, most: number, offers: Offer[]];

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

async function newestOfHome(
  context: Context,
  { id: readerId, filter, latestFollowed }: Reader,
): Promise<PostEdge[]> {
  // A timeline seldom has so many entries, and a few hundred authors' newest ones come from memory.
  const followedIds = latestFollowed.length < MOST_FOLLOWED ? latestFollowed : undefined;
  // Keeping each post once costs far less than the rule against echoes.
  const read = { withoutOwn: true, withEchoes: true, followedIds };
  const list = listOfFeed(context, homeOf(readerId, filter, read), TOP);
  const source: PostList['source'] = async (after, limit) => {
    const batch = await list.source(after, limit);
    return batch && { candidates: await loadAhead(context, readerId, batch.candidates), next: batch.next };
  };
  const rules = [...(list.rules ?? []), NOT_LIMITED];
  // A ranking has no use for the feed's cursors.
  return (await readPosts(context, { ...list, rules, source, cursorOf: () => '' }, FROM_HOME)).edges;
}

/** The sources' offers in turn. Each post comes once, and none that is found already or that the reader is done with. */
function* newOffers({ isDoneWith }: Reader, found: Found, sources: Source[]): Generator<[Reason, Offer]> {
  const given = new Set<string>();
  for (const [reason, most, offers] of sources) {
    const end = given.size + most;
    for (const offer of offers) {
      if (given.size >= end) break;
      if (found.has(offer.name) || given.has(offer.name) || isDoneWith(offer.name)) continue;
      given.add(offer.name);
      yield [reason, offer];
    }
  }
}

/** One batch, and so one statement for the reader's own rows, usually fills the ranking. */
async function addOffers(context: Context, reader: Reader, found: Found, sources: Source[]): Promise<void> {
  const reading = forYouOf(reader.id, reader.filter, () => false);
  const waiting = newOffers(reader, found, sources);
  while (found.size < MOST_CANDIDATES) {
    const some: [Reason, Offer][] = [];
    for (let next; some.length < MOST_CANDIDATES - found.size + SPARE && !(next = waiting.next()).done;)
      some.push(next.value);
    if (some.length === 0) return;
    const rows = await loadAhead(
      context,
      reader.id,
      some.map(([, { post }]) => post),
    );
    for (const [at, entry] of (await checkEntries(context, reading, rows)).entries()) {
      if (!entry || found.size >= MOST_CANDIDATES) continue;
      const [[reason, { name, likerId = 0n, counts }], post] = [some[at] as [Reason, Offer], entry.node];
      found.set(name, {
        name,
        pick: { id: post.id, authorId: post.authorId, reason, likerId },
        post,
        counts,
      });
    }
  }
}

/** Each post once, with the first reason that fits it. */
export async function gatherCandidates(context: Context, reader: Reader): Promise<Gathered> {
  const [home, liked, similar, popular] = await Promise.all([
    newestOfHome(context, reader),
    likedByFollowed(context, reader),
    likedBySimilar(context, reader),
    popularPosts(context.platform),
  ]);
  const found: Found = new Map();
  // Of two entries of one post, the older stands. That is the post itself, if it is there.
  for (const { key, node: post } of home) {
    const pick: Pick = { id: key.id, authorId: key.authorId, reason: 'FOLLOWED', likerId: 0n };
    const name = ofPost(post);
    if (post.authorId !== reader.id && !reader.isDoneWith(name))
      found.set(name, { name, pick, post, counts: undefined });
  }
  const sources: Source[] = [
    ['LIKED_BY_FOLLOWED', FROM_FOLLOWED_LIKERS, liked],
    ['LIKED_BY_SIMILAR', FROM_SIMILAR_LIKERS, similar],
    ['POPULAR', Infinity, popular.posts],
  ];
  await addOffers(context, reader, found, sources);

  const candidates = [...found.values()];
  const uncounted = candidates.filter(({ counts }) => !counts);
  const counted = await loadEngagement(
    context,
    uncounted.map(({ name }) => name),
  );
  for (const [at, candidate] of uncounted.entries()) candidate.counts = counted[at];
  // A post that is hidden from the reader must not set the scale.
  const shown = similar.filter(({ name }) => found.has(name));
  return {
    candidates: candidates as Candidate[],
    paces: popular.paces,
    similarities: new Map(shown.map(({ name, points }) => [name, points / Number(shown[0]?.points)])),
  };
}
