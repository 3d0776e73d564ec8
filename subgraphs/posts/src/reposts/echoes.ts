// An echo is a repost of a post that has an earlier entry in the same feed, within the day before. The rule keeps nothing
// between requests, so paging is stable, and when the earlier entry goes the later one appears.
import { DAY_MS, ID_TIME_SHIFT, perRequestByKey, type Context } from '@fanline/platform';
import { defineFactOfLists, hydrate, ofPost, type HydratedPost, type Repost } from '../hydration/facts.ts';
import { isNewer, type PostKey } from '../hydration/key.ts';
import { withoutRepost } from '../hydration/load.ts';
import { OWN_MARKS } from '../marks/read.ts';
import { checkEntries } from '../pipeline/check.ts';
import { firstBroken } from '../policy/rule.ts';
import type { Feed } from '../sources/feed.ts';
import { entriesIn, loadFirstReposts, type Circle } from './other-entries.ts';

/** After this many, it pays a source to read which post each repost is of. */
const MANY_ECHOES = 8;

const DAY = BigInt(DAY_MS);

/** The first id that is more than a day after this one. */
const dayAfter = (id: bigint): bigint => ((id >> ID_TIME_SHIFT) + DAY + 1n) << ID_TIME_SHIFT;

/** What one request has learnt about one feed. */
class Echoes {
  /** By a post's `keyText`, the ids between which all its reposts are echoes: from an entry that is shown, for a day. */
  readonly #spans = new Map<string, { above: PostKey; below: bigint }>();
  readonly #isShown = new Map<PostKey, boolean>();
  found = 0;

  constructor(
    private readonly context: Context,
    private readonly feed: Feed,
    private readonly circle: Circle,
  ) {}

  readonly isKnown = (original: string, id: bigint, authorId: bigint): boolean => {
    const span = this.#spans.get(original);
    return (
      span !== undefined && id < span.below && (id > span.above.id || isNewer({ id, authorId }, span.above))
    );
  };

  /** Gives the reposts that are no echo of any of their entries in `entriesOf`. The oldest are tried first, since they span most. */
  async #withoutEchoesOf(
    posts: HydratedPost[],
    entriesOf: (post: HydratedPost, at: number) => PostKey[],
  ): Promise<HydratedPost[]> {
    const echoes = new Set<HydratedPost>();
    let open = posts.map((post, at) => ({ post, earlier: inDayBefore(post, entriesOf(post, at)) }));
    for (
      let from = 0, size = 1;
      (open = open.filter(({ earlier }) => earlier.length > from)).length > 0;
      from += size, size *= 8
    ) {
      await this.#check(open.flatMap(({ earlier }) => earlier.slice(from, from + size)));
      open = open.filter(({ post, earlier }) => {
        const shown = earlier.slice(from, from + size).find((entry) => this.#isShown.get(entry));
        if (shown) echoes.add(this.#note(post, shown));
        return !shown;
      });
    }
    return posts.filter((post) => !echoes.has(post));
  }

  async #check(entries: PostKey[]): Promise<void> {
    const { context, feed, circle } = this;
    const unknown = [...new Set(entries)].filter((entry) => !this.#isShown.has(entry));
    const members = await circle.among(context, unknown);
    const verdicts = members.length > 0 ? await checkEntries(context, feed, members) : [];
    for (const entry of unknown) this.#isShown.set(entry, false);
    for (const [at, entry] of members.entries()) this.#isShown.set(entry, verdicts[at] !== null);
  }

  #note(post: HydratedPost, shown: PostKey): HydratedPost {
    this.#spans.set(ofPost(post), { above: shown, below: dayAfter(shown.id) });
    return post;
  }

  /** The posts must be reposts that have passed the feed's other rules. */
  async areEchoes(posts: HydratedPost[]): Promise<boolean[]> {
    const { context, feed, circle } = this;
    let open = posts.filter((post) => {
      if (this.isKnown(ofPost(post), entryOf(post).id, entryOf(post).authorId)) return false;
      const isAfterOriginal =
        inDayBefore(post, [post]).length > 0 &&
        !firstBroken(feed.rules ?? [], withoutRepost(post), feed.viewer);
      return !(isAfterOriginal && this.#note(post, post));
    });
    // The reader's own repost is read from the forward table, so that it counts at once.
    const [firsts] = await Promise.all([
      loadFirstReposts.many(context, open.map(ofPost)),
      hydrate(context, open, [OWN_MARKS]),
    ]);
    const mayHaveMore = new Set(
      open.filter((post, at) => Number(entryOf(post).id >> ID_TIME_SHIFT) >= (firsts[at]?.wholeUntilMs ?? 0)),
    );
    open = await this.#withoutEchoesOf(open, (post, at) => [
      ...(firsts[at]?.entries ?? []),
      ...ownEntries(post),
    ]);

    const unsure = open.filter((post) => mayHaveMore.has(post));
    const all = await Promise.all(unsure.map((post) => entriesIn(context, circle, post)));
    const kept = new Set([
      ...open.filter((post) => !mayHaveMore.has(post)),
      ...(await this.#withoutEchoesOf(unsure, (_post, at) => all[at] ?? [])),
    ]);
    this.found += posts.length - kept.size;
    return posts.map((post) => !kept.has(post));
  }
}

const entryOf = (post: HydratedPost): PostKey => (post.repost as Repost).row;

const ownEntries = (post: HydratedPost): PostKey[] =>
  OWN_MARKS.of(post)?.flatMap(({ entryId }) =>
    entryId === null ? [] : { id: entryId, authorId: post.viewerId as bigint },
  ) ?? [];

function inDayBefore(post: HydratedPost, entries: PostKey[]): PostKey[] {
  const entry = entryOf(post);
  const lowId = ((entry.id >> ID_TIME_SHIFT) - DAY) << ID_TIME_SHIFT;
  return entries.filter((earlier) => earlier.id >= lowId && isNewer(entry, earlier));
}

const echoFact = defineFactOfLists((post) => post.repost && post);

const echoesOnce = perRequestByKey<Feed, Echoes>();

/** Adds the rule against echoes. `circle` has the accounts whose reposts the feed's sources bring. */
export function withoutEchoes(feed: Feed, circle: Circle): Feed {
  const echoesIn = (context: Context): Echoes =>
    echoesOnce(context, feed, () => new Echoes(context, feed, circle));
  const isEcho = echoFact((context, posts) => echoesIn(context).areEchoes(posts));
  return {
    ...feed,
    costlyRules: [
      ...(feed.costlyRules ?? []),
      { name: 'no echo', needs: [isEcho], allows: (post) => !isEcho.of(post) },
    ],
    knownEchoes(context) {
      const { found, isKnown } = echoesIn(context);
      return found >= MANY_ECHOES ? isKnown : undefined;
    },
  };
}
