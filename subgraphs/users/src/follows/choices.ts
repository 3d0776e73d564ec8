// What a follower chooses about one follow. The choices are private, so they emit no event.
import { defineGate, Refusal, type Context } from '@fanline/platform';
import { changeRelationship } from '../relationships/change.ts';
import type { Parties } from '../relationships/parties.ts';
import type { Standing } from '../visibility/rules.ts';
import { FOLLOWING } from '../visibility/states.ts';

/** The previous release would ignore the choices, and keep them when it ends a follow. */
export const choicesGate = defineGate("Hiding an account's reposts, or asking to be told of its posts");

export const hasChoices = ({ showsReposts, notifiesOfPosts }: Standing): boolean =>
  !showsReposts || notifiesOfPosts;

export async function updateFollow(
  { platform }: Context,
  { me, user }: Parties,
  given: { showsReposts?: boolean | null; notifiesOfPosts?: boolean | null },
): Promise<void> {
  await choicesGate(platform);
  await changeRelationship(platform, me.id, user.id, (before) => {
    if (before.state !== FOLLOWING) throw new Refusal('FORBIDDEN', 'The caller does not follow that account');
    return {
      showsReposts: given.showsReposts ?? before.showsReposts,
      notifiesOfPosts: given.notifiesOfPosts ?? before.notifiesOfPosts,
    };
  });
}
