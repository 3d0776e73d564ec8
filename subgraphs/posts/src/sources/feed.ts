// A feed merges sources. The home feed, a list's feed, a profile and a tag's page differ only in their sources and rules.
import type { Context, Platform } from '@fanline/platform';
import type { Viewer } from '@fanline/users';
import { BOTTOM, newestFirst, type PostKey } from '../hydration/key.ts';
import type { Reading } from '../pipeline/check.ts';
import type { PostList } from '../pipeline/read.ts';
import { needsOf, type Rule } from '../policy/rule.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { rulesOf, type Filter } from './filter.ts';
import { HiddenGroups } from './hidden-groups.ts';
import { NewestKeys } from './newest-keys.ts';
import type { Entries, Wanted } from './range.ts';

/** Some of a feed's entries, such as the posts of some authors, spaces or tags. */
export interface FeedSource {
  /** Whether a post belongs to this source. This decides, since `newest` may read an index that lags. */
  rule: Rule;
  /** Up to `limit` candidates in the range, newest first; null if it cannot go on. The filter only helps it to narrow. */
  newest(context: Context, wanted: Wanted): Promise<Entries | null>;
  /** How an entry gets to the reader, as `explainFeed` says it. Without this, it is looked up when the feed is read. */
  deliveryOf?(platform: Platform, entry: PostKey, post: VisiblePost): string | Promise<string>;
}

export interface Feed extends Reading {
  sources: [FeedSource, ...FeedSource[]];
  /** One of `rules`: the post must belong to at least one source. It has the first source's name. */
  inSomeSource: Rule;
  filter: Filter;
  /** What the request has learnt of echoes so far. */
  knownEchoes?(context: Context): Wanted['isEcho'];
}

/** A post is in the feed if it passes the filter, belongs to one of the sources, and passes the rules. */
export function feedOf(
  viewer: Viewer,
  sources: [FeedSource, ...FeedSource[]],
  filter: Filter,
  rules: Rule[] = [],
): Feed {
  const ofSources = sources.map(({ rule }) => rule);
  const inSomeSource: Rule = {
    name: sources[0].rule.name,
    cause: ofSources
      .map(({ cause }) => cause)
      .filter(Boolean)
      .join(', and '),
    needs: needsOf(ofSources),
    allows: (post) => ofSources.some((rule) => rule.allows(post, viewer)),
  };
  return {
    viewer,
    sources,
    inSomeSource,
    filter,
    rules: [...rulesOf(filter), inSomeSource, ...rules],
    costlyRules: [],
    knownEchoes: undefined,
  };
}

/** An entry that several sources have comes once. */
export function merge(batches: Entries[], limit: number): Entries {
  // A source with more to give may have any entry below the place where it has stopped.
  const [stop = null] = newestFirst(batches.map(({ next }) => next).filter((next) => next !== null));
  const newest = new NewestKeys(limit, stop ?? BOTTOM);
  for (const { candidates } of batches) for (const key of candidates) newest.add(key);
  return { candidates: newest.keys, next: newest.keys[limit - 1] ?? stop };
}

/** One echo of a post teaches the sources to pass over the others, so small batches get further than large ones. */
const MOST_AMONG_ECHOES = 50;

/** The feed's entries below `before`, down to `oldest`. */
export function listOfFeed(context: Context, feed: Feed, before: PostKey, oldest = BOTTOM): PostList {
  const { viewer, rules, costlyRules, filter } = feed;
  const [first, ...rest] = feed.sources;
  const hiddenGroups = new HiddenGroups(context, feed);
  async function source(position: PostKey, most: number): Promise<Entries | null> {
    const isEcho = feed.knownEchoes?.(context);
    const limit = isEcho ? Math.min(most, MOST_AMONG_ECHOES) : most;
    const wanted: Wanted = {
      range: { before: position, oldest },
      limit,
      filter,
      isEcho,
      hiddenGroups,
      others: undefined,
    };
    wanted.others = Promise.all(rest.map((each) => each.newest(context, wanted)));
    const [own, others] = await Promise.all([first.newest(context, wanted), wanted.others]);
    if (!own || !others.every((batch) => batch !== null)) return null;
    const isAlone = others.every(({ candidates, next }) => candidates.length === 0 && !next);
    const batch = isAlone ? own : merge([own, ...others], limit);
    hiddenGroups.unjudged = batch.candidates;
    return isEcho ? { leftOut: 0, ...batch } : batch;
  }
  return { viewer, rules, costlyRules, start: before, source };
}
