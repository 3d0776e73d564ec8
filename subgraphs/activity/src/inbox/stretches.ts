// An inbox can hold thousands of hidden items, and an app asks for its count again and again. So a process remembers the
// stretches of a listing in which it has found such items, and later reads check only the other rows of those. Nothing is
// ever shown from here unchecked, so a revocation needs no care. A stretch is forgotten once any of its rows may show again:
//   a post, an account, a space or a block between others has changed: the journal ends the watch on the rows that the rules read;
//   a mute has run out: the watch ends at that time;
//   one of the owner's relationships, memberships, settings, muted threads or muted words has changed: `Choices` differ;
//   an item is new, has moved, or has had a follow, a request or a mark again: its row has a number above `lastNumber`.
import { areWatchesCurrent, oncePer, type Context, type Platform, type Watch } from '@fanline/platform';
import { loadMutedWords } from '@fanline/posts';
import { readRelationshipChanges } from '@fanline/users';
import { LRUCache } from 'lru-cache';
import { readActedOn, type Listing, type Row } from './rows.ts';

/** After more actions than this, a listing's stretches are all forgotten. */
const MOST_ACTIONS = 1000;
/** What a stretch takes for each row that it holds or watches. */
const ROW_BYTES = 300;

/** The state of the owner's own rows that the rules read. */
export type Choices = [relationshipChanges: number, mutedWords: unknown];

export const loadChoices = (context: Context, userId: bigint): Promise<Choices> =>
  Promise.all([readRelationshipChanges(context.platform, userId), loadMutedWords(context, userId)]);

/** The rows of a listing below `from` and down to `to`, which is null at the listing's end. */
export interface Stretch {
  from: Row;
  to: Row | null;
  /** Those that were not hidden. */
  shown: Row[];
  hidden: number;
  /** These three were read or begun before the rows were checked. */
  watch: Watch;
  choices: Choices;
  lastNumber: bigint;
}

const storeOf = oncePer(({ config }: Platform) => {
  /** By the listing's name, in its order. A list is replaced and never changed, since reads hold it. */
  const lists = new Map<string, Stretch[]>();
  const kept = new LRUCache<Stretch, string>({
    maxSize: 1 + config.MEMORY_MB * 2 ** 18,
    sizeCalculation: (_name, { shown, watch }) => ROW_BYTES * (5 + shown.length + watch.size),
    dispose(name, stretch) {
      stretch.watch.end();
      const others = lists.get(name)?.filter((other) => other !== stretch) ?? [];
      if (others.length > 0) lists.set(name, others);
      else lists.delete(name);
    },
  });
  return { lists, kept };
});

/** Whether the rows that come next after a place are in the stretch. */
export const goesOnFrom = (listing: Listing, { from, to }: Stretch, place: Row): boolean =>
  !listing.isBelow(from, place) && (!to || listing.isBelow(to, place));

const isChangedBy = (listing: Listing, { from, to, shown }: Stretch, row: Row): boolean =>
  (listing.isBelow(row, from) && !(to && listing.isBelow(row, to)) && listing.has(row)) ||
  shown.some(({ key }) => key === row.key);

/** False if it is not kept, and then the caller ends its watch. */
export function remember(platform: Platform, listing: Listing, stretch: Stretch): boolean {
  const { lists, kept } = storeOf(platform);
  // Another read may have been here at the same time.
  const isKnown = lists.get(listing.name)?.some((other) => goesOnFrom(listing, other, stretch.from));
  if (isKnown || !stretch.watch.holds || !kept.set(stretch, listing.name).has(stretch)) return false;
  const others = lists.get(listing.name) ?? [];
  const above = others.findLastIndex(({ from }) => listing.isBelow(stretch.from, from));
  lists.set(listing.name, others.toSpliced(above + 1, 0, stretch));
  return true;
}

/** The listing's stretches that are still true, in its order. */
export async function recall(context: Context, listing: Listing): Promise<Stretch[]> {
  const { platform } = context;
  const { lists, kept } = storeOf(platform);
  const { userId, lastNumber } = listing.inbox;
  const stretches = lists.get(listing.name);
  if (!stretches) return [];
  const since = stretches.reduce(
    (least, each) => (each.lastNumber < least ? each.lastNumber : least),
    lastNumber,
  );
  const [areCurrent, choices, actedOn] = await Promise.all([
    areWatchesCurrent(context),
    loadChoices(context, userId),
    since < lastNumber ? readActedOn(platform, userId, since, MOST_ACTIONS) : [],
  ]);
  const isTrue = (stretch: Stretch): boolean =>
    areCurrent &&
    stretch.watch.holds &&
    stretch.choices.every((choice, at) => choice === choices[at]) &&
    actedOn.length < MOST_ACTIONS &&
    !actedOn.some((row) => isChangedBy(listing, stretch, row));
  for (const stretch of stretches) {
    if (!isTrue(stretch)) kept.delete(stretch);
    else if (stretch.lastNumber < lastNumber) stretch.lastNumber = lastNumber;
  }
  const stillTrue = stretches.filter((stretch) => kept.has(stretch));
  for (const { watch } of stillTrue) context.liveWatch?.include(watch);
  return stillTrue;
}
