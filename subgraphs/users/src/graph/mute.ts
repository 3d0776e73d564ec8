import { checkTime, type Context } from '@fanline/platform';
import { isMuted } from '../visibility.ts';
import type { Parties } from './parties.ts';
import { changeEdge } from './transition.ts';

/** A time that has passed is accepted, so that a late repeat succeeds; the mute is then over. */
export function mute({ platform }: Context, { me, user }: Parties, until: unknown): Promise<void> {
  const mutedUntil = until == null ? null : checkTime('until', until);
  return changeEdge(platform, me.id, user.id, (edge) => ({
    mutedAt: isMuted(edge, Date.now()) ? edge.mutedAt : new Date(),
    mutedUntil,
  }));
}

export const unmute = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeEdge(platform, me.id, user.id, () => ({ mutedAt: null, mutedUntil: null }));
