// Checks one entry for many readers, as a notice needs it. `checkEntries` would cost each reader dozens of promises.
import type { Context } from '@fanline/platform';
import { loadStandingsTowards, type Standing } from '@fanline/users';
import type { HydratedPost } from '../hydration/facts.ts';
import type { PostKey } from '../hydration/key.ts';
import { forViewer, loadEntries } from '../hydration/load.ts';
import { MUTED_WORDS } from '../muted-words/rule.ts';
import { firstBroken, type Rule } from '../policy/rule.ts';
import { SEEING, type VisiblePost } from '../policy/seeing.ts';
import type { Reading } from './check.ts';

/** A copy of the entry's post for each viewer; none if the key names no row. */
async function loadCopies(context: Context, viewerIds: bigint[], key: PostKey): Promise<HydratedPost[]> {
  const [[post], towardsPoster] = await Promise.all([
    loadEntries(context, null, [key]),
    loadStandingsTowards(context, viewerIds, key.authorId),
  ]);
  if (!post) return [];
  const { repost } = post;
  const towardsAuthor = repost
    ? await loadStandingsTowards(context, viewerIds, post.authorId)
    : towardsPoster;
  return viewerIds.map((viewerId, at) => {
    const copy = forViewer(post, viewerId, towardsAuthor[at] as Standing);
    copy.repost = repost && { ...repost, relationship: towardsPoster[at] as Standing };
    return copy;
  });
}

/** For each reader, the post if it passes the policy and that reader's rules. Every reader has an account. */
export async function checkForEach(
  context: Context,
  readings: Reading[],
  key: PostKey,
): Promise<(VisiblePost | null)[]> {
  const copies = await loadCopies(
    context,
    readings.map(({ viewer }) => viewer.id as bigint),
    key,
  );
  await MUTED_WORDS(context, copies);
  const checks = readings.map((reading, at) => ({ reading, post: copies[at] ?? null }));
  const apply = async (rulesOf: (reading: Reading) => Rule[] | undefined): Promise<void> => {
    const loads: Promise<unknown>[] = [];
    for (const { reading, post } of checks)
      for (const { needs } of (post && rulesOf(reading)) ?? [])
        for (const need of needs ?? []) {
          const load = need(context, [post as HydratedPost]);
          if (load) loads.push(load);
        }
    await Promise.all(loads);
    await context.budget.meter.map(checks, (check) => {
      const { reading, post } = check;
      if (post && firstBroken(rulesOf(reading) ?? [], post, reading.viewer)) check.post = null;
    });
  };
  await apply(() => SEEING);
  await apply(({ rules }) => rules);
  await apply(({ costlyRules }) => costlyRules);
  return checks.map(({ post }) => post as VisiblePost | null);
}
