// Checks one entry for many readers, as a notice needs it. `checkEntries` would cost each reader dozens of promises.
import { oncePer, type Context } from '@fanline/platform';
import { loadStandingsTowards, type Standing } from '@fanline/users';
import type { HydratedPost, Need } from '../hydration/facts.ts';
import type { PostKey } from '../hydration/key.ts';
import { forViewer, loadEntries } from '../hydration/load.ts';
import { firstBroken, needsOf, type Rule } from '../policy/rule.ts';
import { SEEING, type VisiblePost } from '../policy/seeing.ts';
import type { Reading } from './check.ts';

/** A copy of the entry's post for each viewer; none if the key names no row. */
async function loadCopies(
  context: Context,
  viewerIds: (bigint | null)[],
  key: PostKey,
): Promise<HydratedPost[]> {
  // No account has the id 0, so it has no rows.
  const userIds = viewerIds.map((id) => id ?? 0n);
  const [[post], towardsPoster] = await Promise.all([
    loadEntries(context, null, [key]),
    loadStandingsTowards(context, userIds, key.authorId),
  ]);
  if (!post) return [];
  const { repost } = post;
  const towardsAuthor = repost ? await loadStandingsTowards(context, userIds, post.authorId) : towardsPoster;
  return viewerIds.map((viewerId, at) => {
    const copy = forViewer(post, viewerId, towardsAuthor[at] as Standing);
    copy.repost = repost && { ...repost, relationship: towardsPoster[at] as Standing };
    return copy;
  });
}

const usualRulesOf = oncePer(({ rules = [] }: Reading) => [...SEEING, ...rules]);

const distinctNeedsOf = oncePer((rules: Rule[]) => [...new Set(needsOf(rules))]);

/**
 * For each reader, the post if it passes the policy and that reader's rules.
 * `ofAll` loads a fact for all the readers at once, which the rules would load for each.
 */
export async function checkForEach(
  context: Context,
  readings: Reading[],
  key: PostKey,
  ofAll?: Need,
): Promise<(VisiblePost | null)[]> {
  const copies = await loadCopies(
    context,
    readings.map(({ viewer }) => viewer.id),
    key,
  );
  await ofAll?.(context, copies);
  const checks = readings.map((reading, at) => ({ reading, post: copies[at] ?? null }));
  async function apply(rulesOf: (reading: Reading) => Rule[]): Promise<void> {
    const loads: Promise<unknown>[] = [];
    for (const { reading, post } of checks) {
      const posts = post ? [post] : [];
      for (const need of distinctNeedsOf(rulesOf(reading))) {
        const load = need(context, posts);
        if (load) loads.push(load);
      }
    }
    await Promise.all(loads);
    await context.budget.meter.map(checks, (check) => {
      const { reading, post } = check;
      if (post && firstBroken(rulesOf(reading), post, reading.viewer)) check.post = null;
    });
  }
  await apply(usualRulesOf);
  await apply(({ costlyRules = [] }) => costlyRules);
  return checks.map(({ post }) => post as VisiblePost | null);
}
