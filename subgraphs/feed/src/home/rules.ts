import type { Reading, Rule } from '@fanline/posts';
import { FOLLOWING, isMuted } from '@fanline/users';

const HOME_RULES: Rule[] = [
  {
    name: 'own or followed',
    allows: ({ authorId }, { viewer, relationship }) =>
      authorId === viewer.id || relationship.state === FOLLOWING,
  },
  { name: 'not muted', allows: (_post, { relationship, now }) => !isMuted(relationship, now) },
];

/** Decides what is in the reader's home feed. Staff get no more there than anyone else. */
export const homeOf = (readerId: bigint): Reading => ({
  viewer: { id: readerId, isStaff: false },
  rules: HOME_RULES,
});
