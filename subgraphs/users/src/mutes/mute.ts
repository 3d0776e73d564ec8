import { checkTime, type Context } from '@fanline/platform';
import { changeRelationship } from '../relationships/change.ts';
import type { Parties } from '../relationships/parties.ts';
import { isMuted } from '../visibility/rules.ts';

/** A time that has passed is accepted, so that a late repeat succeeds; the mute is then over. */
export function mute(
  { platform }: Context,
  { me, user }: Parties,
  { until }: { until?: unknown },
): Promise<void> {
  const mutedUntil = until == null ? null : checkTime('until', until);
  return changeRelationship(platform, me.id, user.id, (relationship) => ({
    mutedAt: isMuted(relationship, Date.now()) ? relationship.mutedAt : new Date(),
    mutedUntil,
  }));
}

export const unmute = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeRelationship(platform, me.id, user.id, () => ({ mutedAt: null, mutedUntil: null }));
