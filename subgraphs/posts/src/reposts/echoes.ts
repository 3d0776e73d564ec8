// An echo is a repost of a post that has an earlier entry in the same feed, within the day before. The rule keeps no
// state, so paging is stable, and when the earlier entry goes the later one appears.
import { DAY_MS, perRequestByKey, timeOfId, type Context } from '@fanline/platform';
import { defineFact, type HydratedPost, type Repost } from '../hydration/facts.ts';
import { isNewer, keyText, type PostKey } from '../hydration/key.ts';
import { checkEntries } from '../pipeline/check.ts';
import type { Feed } from '../sources/feed.ts';
import { entriesBy, entriesIn, type Circle } from './other-entries.ts';

/** The position of the first key that is older than the entry. The keys are newest first. */
function firstBefore(keys: PostKey[], entry: PostKey): number {
  let [low, high] = [0, keys.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isNewer(entry, keys[middle] as PostKey)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// A page may pass over thousands of echoes of one post, and each of them is an earlier entry to others.
const checkOnce = perRequestByKey<string, Promise<boolean>>();

/** `feed` has the other rules. The nearest entries are tried first, since one that passes is enough. */
async function hasEarlierEntry(
  context: Context,
  feed: Feed,
  circle: Circle,
  post: HydratedPost,
): Promise<boolean> {
  const { id, by } = post.repost as Repost;
  const entry = { id, authorId: by.id };
  const toMs = timeOfId(entry.id).getTime();
  const isInDay = (time: Date): boolean => time.getTime() <= toMs && time.getTime() >= toMs - DAY_MS;
  const isEarlier = (key: PostKey): boolean => isNewer(entry, key) && isInDay(timeOfId(key.id));
  const isShown = (key: PostKey): Promise<boolean> =>
    checkOnce(
      context,
      `${keyText(key)} ${circle.name}`,
      async () => (await checkEntries(context, feed, [key]))[0] != null,
    );
  const isAnyShown = async (keys: PostKey[]): Promise<boolean> =>
    (await Promise.all(keys.filter(isEarlier).map(isShown))).includes(true);

  // The reader's own repost is read from the forward table, so that it counts at once.
  const [own, others] = await Promise.all([
    feed.viewer.id === null ? [] : entriesBy(context, feed.viewer.id, post),
    entriesIn(context, circle, post, ({ userId, since }) => userId !== entry.authorId && isInDay(since)),
  ]);
  if (await isAnyShown([post, ...own])) return true;
  for (let from = firstBefore(others, entry), size = 2; from < others.length; from += size, size *= 8) {
    if (!isEarlier(others[from] as PostKey)) break;
    if (await isAnyShown(others.slice(from, from + size))) return true;
  }
  return false;
}

/** Adds the rule against echoes. `circle` has the accounts whose reposts the feed's sources bring. */
export function withoutEchoes(feed: Feed, circle: Circle): Feed {
  const isEcho = defineFact(
    (post) => post.repost && post,
    (context, posts) => Promise.all(posts.map((post) => hasEarlierEntry(context, feed, circle, post))),
  );
  return { ...feed, costlyRules: [{ name: 'no echo', needs: [isEcho], allows: (post) => !isEcho.of(post) }] };
}
