// A list stops short once it has passed over enough posts. If hidden ones counted, a caller could use up all but one of that
// number, and learn whether a hidden post has a word. So a search's source drops them itself, and only time bounds that work.
import { batchOf, Budget, slicesOf, WORK, type Context } from '@fanline/platform';
import type { Viewer } from '@fanline/users';
import type { Need } from '../hydration/facts.ts';
import type { PostKey } from '../hydration/key.ts';
import { loadRows } from '../hydration/load.ts';
import { readAhead } from '../hydration/read-ahead.ts';
import { isPost, judge } from '../pipeline/check.ts';
import type { FeedSource } from '../sources/feed.ts';
import { HiddenGroups } from '../sources/hidden-groups.ts';
import { postsAtOnce } from './indexing.ts';
import { newestWithTerms, type Sought } from './newest.ts';

const LARGEST_BATCH = 1000;

/** An operation may load only so many bytes of long texts, and hidden posts must not count towards those either. */
const apartFromLongTexts = (context: Context): Context =>
  context.budget.meter.longTexts ? { ...context, loaded: new Map(), budget: new Budget() } : context;

/** The newest posts with the terms that the viewer may see. `needs` is what the page will ask about them. */
export function newestVisible(viewer: Viewer, sought: Sought, needs: Need[]): FeedSource['newest'] {
  const hiddenGroups: string[] = [];
  let isFirstSlice = true;

  async function visibleAmong(context: Context, keys: PostKey[]): Promise<PostKey[]> {
    const own = apartFromLongTexts(context);
    const since = performance.now();
    // Usually nothing is hidden, and the first slice is the page.
    if (isFirstSlice && viewer.id !== null && own === context) {
      const rows = (await loadRows(context, keys)).filter((row) => row !== null);
      await readAhead(context, viewer.id, rows, needs);
    }
    isFirstSlice = false;
    const verdicts = await judge(own, { viewer }, keys);
    const isVisible = verdicts.map(isPost);
    const groups = new HiddenGroups(own, { viewer });
    groups.unjudged = keys.filter((_key, at) => !isVisible[at]);
    context.budget.meter.charge(
      own === context ? groups.unjudged.length * WORK.row : performance.now() - since,
    );
    hiddenGroups.push(...(await groups.all()));
    return keys.filter((_key, at) => isVisible[at]);
  }

  return async (context, { range, limit, filter, hiddenGroups: mutedGroups }) => {
    const { meter } = context.budget;
    const muted = (await mutedGroups?.all()) ?? [];
    const visible: PostKey[] = [];
    let before: PostKey | null = range.before;
    for (let most = limit; before && visible.length < limit; most = Math.min(4 * most, LARGEST_BATCH)) {
      const hidden = [...muted, ...hiddenGroups];
      const batch = await newestWithTerms(context, sought, { before, limit: most, filter, hidden });
      for (const keys of slicesOf(batch.candidates, postsAtOnce(context.platform.config))) {
        if (visible.length >= limit) break;
        const stopped = meter.stop();
        if (stopped) throw stopped;
        visible.push(...(await visibleAmong(context, keys)));
      }
      before = batch.next;
    }
    return batchOf(visible.slice(0, limit), limit);
  };
}
