// A viral post or a campaign can make events faster than a receiver takes them. Such events are logged as bulk, and
// webhooks send the others first. Each worker counts only what it appends, which is enough to tell a flood.
import { isUpgradeFinished, oncePer, type Platform } from '@fanline/platform';
import type { Change } from './changes.ts';

/** In each period, this many alike events of one source are usual, and the rest are bulk. */
const [MOST_USUAL, PERIOD_MS] = [50, 5000];

const tallyOf = oncePer((_platform: Platform) => ({ endsAt: 0, counts: new Map<string, number>() }));

/** The type is part of a source, so that the deletion of a viral post does not wait behind its reactions. */
const sourcesOf = ({ type, detail, userId, targetId, spaceId, campaign }: Change): string[] =>
  [userId, targetId, campaign ?? spaceId].flatMap((source, at) =>
    source == null ? [] : `${type} ${detail} ${at} ${source}`,
  );

/** Counts the changes, and gives those that are bulk. */
export async function bulkAmong(platform: Platform, changes: Change[]): Promise<Set<Change>> {
  const [tally, now] = [tallyOf(platform), performance.now()];
  if (now >= tally.endsAt) Object.assign(tally, { endsAt: now + PERIOD_MS, counts: new Map() });
  const bulk = new Set<Change>();
  for (const change of changes)
    for (const source of sourcesOf(change)) {
      const count = (tally.counts.get(source) ?? 0) + 1;
      tally.counts.set(source, count);
      if (count > MOST_USUAL) bulk.add(change);
    }
  // The previous release has one queue for a receiver, and would take a bulk event that this one has taken too.
  return bulk.size === 0 || (await isUpgradeFinished(platform)) ? bulk : new Set();
}
