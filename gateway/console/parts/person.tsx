import type { ReactNode } from 'react';
import { linkTo } from '../route.ts';
import { Badge } from './values.tsx';

export interface Person {
  id: string;
  handle: string;
  displayName: string;
  isPrivate: boolean;
  isSuspended: boolean;
}

export const PERSON = 'id handle displayName isPrivate isSuspended';

export const PersonBadges = ({ person }: { person: Person }): ReactNode => (
  <>
    {person.isPrivate && <Badge>Private</Badge>}
    {person.isSuspended && <Badge tone="bad">Suspended</Badge>}
  </>
);

/** The handle comes first, since anyone can choose another's display name. */
export const PersonLink = ({ person }: { person: Person }): ReactNode => (
  <span className="person">
    <a href={linkTo(`accounts/${person.id}`)}>
      @<bdi>{person.handle}</bdi>
    </a>
    {person.displayName !== person.handle && <bdi className="quiet">{person.displayName}</bdi>}
    <PersonBadges person={person} />
  </span>
);
