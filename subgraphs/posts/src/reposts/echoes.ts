// An echo is a repost of a post that has an earlier entry in the same feed, within the day before. The rule keeps no
// state, so paging is stable, and when the earlier entry goes the later one appears.
import { DAY_MS, perRequestByKey, timeOfId, type Context } from '@fanline/platform';
import { isNewer, keyText, type PostKey } from '../pipeline/key.ts';
import { checkEntries, type Reading } from '../pipeline/read.ts';
import type { Rule } from '../visibility/rules.ts';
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

/** `reading` has the feed's other rules. The nearest entries are tried first, since one that passes is enough. */
async function hasEarlierEntry(
  context: Context,
  reading: Reading & { viewer: { id: bigint } },
  circle: Circle,
  { post, entry }: { post: PostKey; entry: PostKey },
): Promise<boolean> {
  const toMs = timeOfId(entry.id).getTime();
  const isInDay = (time: Date): boolean => time.getTime() <= toMs && time.getTime() >= toMs - DAY_MS;
  const isEarlier = (key: PostKey): boolean => isNewer(entry, key) && isInDay(timeOfId(key.id));
  const isShown = (key: PostKey): Promise<boolean> =>
    checkOnce(
      context,
      `${keyText(key)} ${circle.name}`,
      async () => (await checkEntries(context, reading, [key]))[0] != null,
    );
  const isAnyShown = async (keys: PostKey[]): Promise<boolean> =>
    (await Promise.all(keys.filter(isEarlier).map(isShown))).includes(true);

  // The reader's own repost is read from the forward table, so that it counts at once.
  const [own, others] = await Promise.all([
    entriesBy(context, reading.viewer.id, post),
    entriesIn(context, circle, post, ({ userId, since }) => userId !== entry.authorId && isInDay(since)),
  ]);
  if (await isAnyShown([post, ...own])) return true;
  for (let from = firstBefore(others, entry), size = 2; from < others.length; from += size, size *= 8) {
    if (!isEarlier(others[from] as PostKey)) break;
    if (await isAnyShown(others.slice(from, from + size))) return true;
  }
  return false;
}

/** The rules of one account's feed, with the rule against echoes after the others. */
export function withoutEchoes(readerId: bigint, rules: Rule[], circle: Circle): Reading {
  const viewer = { id: readerId, isStaff: false };
  const noEcho: Rule<boolean> = {
    name: 'no echo',
    load: (context, post, { repost }) =>
      repost &&
      hasEarlierEntry(context, { viewer, rules }, circle, {
        post,
        entry: { authorId: repost.by.id, id: repost.id },
      }),
    allows: (_post, _facts, hasEarlier) => !hasEarlier,
  };
  return { viewer, rules: [...rules, noEcho] };
}
