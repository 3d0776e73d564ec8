// The part of the history that is about spaces: their events, and their inbox items.
import { STAFF } from './space.ts';

const STARTS = {
  REQUESTED: 'membership.requested',
  INVITED: 'membership.invited',
  MEMBER: 'membership.started',
  BANNED: 'membership.banned',
};

/** Each space and membership, with the type of event that brings it about, and the `state` that can change in it. */
export function thingsInSpaces({ spaces }) {
  return spaces
    .filter(({ deleted }) => !deleted)
    .flatMap((space) => {
      const { name, reading, posting, joining, isListed, erasedWith, pins, ties } = space;
      const state = [
        name,
        reading,
        posting,
        joining,
        isListed,
        erasedWith?.id,
        ...[...pins].map(({ id }) => id),
      ].join();
      return [
        { type: 'space.created', space, state },
        ...[...ties].map(([me, tie]) => ({
          type: STARTS[tie.state],
          space,
          me,
          detail: tie.role,
          state: [tie.role, tie.inHomeFeed].join(),
        })),
      ];
    });
}

/** The type of the event between two states of such a thing, if there is one. */
export function changeInSpace(before, now) {
  if (!now) {
    if (!before.me) return 'space.deleted';
    return before.me.deleted || before.space.deleted ? null : 'membership.ended';
  }
  if (before?.type !== now.type) return now.type;
  return before.state === now.state ? null : now.type.replace(/\..*/, '.updated');
}

/** A worker looks up the moderators, so one who was made after a request may have got its item. */
export function itemsAboutSpaces({ spaces }, me) {
  return spaces
    .filter((space) => space.isSeenBy(me))
    .flatMap((space) => {
      const { invitedBy, acceptedBy } = space.tieOf(me);
      const from = (type, actor) => ({
        type,
        space,
        actors: actor === STAFF ? [] : [actor],
        needsNoActor: actor === STAFF,
      });
      const requests = space.isModeratedBy(me) ? space.accountsIn('REQUESTED') : [];
      return [
        ...(invitedBy ? [from('SPACE_INVITED', invitedBy)] : []),
        ...(acceptedBy ? [from('SPACE_ACCEPTED', acceptedBy)] : []),
        ...requests.map((actor) => ({
          ...from('SPACE_REQUESTED', actor),
          isUnsure: !space.tieOf(actor).askedOf.includes(me),
        })),
      ];
    });
}
