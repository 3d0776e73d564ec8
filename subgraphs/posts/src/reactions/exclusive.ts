// An account may have given a post several kinds before the operator made those exclusive. A repair keeps the latest.
import { partsOf, toColumns, type Audit, type Difference } from '@fanline/platform';
import { deletedAmong } from '@fanline/users';
import { keyInText, publicPostId } from '../hydration/key.ts';
import { reactionRemoved } from '../marks/events.ts';
import { kindsOf } from '../marks/settings.ts';
import { writeMarks, type Plan } from '../marks/write.ts';
import { accountOf, mixedPairsOf, readReactions } from './overlaps.ts';

export const auditExclusive: Audit = async (platform, userIds, repair) => {
  const { exclusive } = kindsOf(platform.config);
  if (exclusive.length < 2) return [];
  const plan: Plan = (marks) =>
    marks
      .filter(({ kind }) => exclusive.includes(kind))
      .toSorted((a, b) => Number(b.since) - Number(a.since))
      .slice(1)
      .map(({ kind }) => ({ kind, since: null, event: reactionRemoved }));
  const differences: Difference[] = [];
  for await (const pairs of mixedPairsOf(platform, userIds)) {
    if (pairs.length === 0) continue;
    const held = new Map<string, number>();
    for (const { pair, kind, since } of await platform.db.lookUp(
      readReactions,
      ...toColumns(pairs.map(partsOf)),
    ))
      if (since && exclusive.includes(kind)) held.set(pair, (held.get(pair) ?? 0) + 1);
    for (const [pair, count] of held) {
      const [userId, post] = [accountOf(pair), keyInText(pair)];
      if (count === 1 || (await deletedAmong(platform, [userId])).has(userId)) continue;
      if (repair) await writeMarks(platform, { userId, post, plan });
      const detail = `it has given ${publicPostId(post)} ${count} of EXCLUSIVE_REACTIONS`;
      differences.push({ kind: 'exclusive-reaction', userId, detail });
    }
  }
  return differences;
};
