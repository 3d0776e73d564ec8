import type { CSSProperties, ReactNode } from 'react';
import type { Person } from './fragments.ts';
import { profilePath } from './route.ts';

const hueOf = (text: string): number =>
  Array.from(text).reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0) * 47) % 360, 0);

const initialsOf = (name: string): string =>
  name
    .split(/\s+/, 2)
    .map(([first]) => first)
    .join('');

export const Avatar = ({ person }: { person: Person }): ReactNode => (
  <span className="avatar" aria-hidden style={{ '--hue': hueOf(person.handle) } as CSSProperties}>
    {initialsOf(person.displayName)}
  </span>
);

export function PersonRow(props: { person: Person; detail?: ReactNode; children?: ReactNode }): ReactNode {
  const { person, detail, children } = props;
  return (
    <div className="person">
      <a href={profilePath(person.handle)}>
        <Avatar person={person} />
        <span className="names">
          <strong>{person.displayName}</strong>
          <span className="quiet">
            @{person.handle}
            {detail && <> · {detail}</>}
          </span>
        </span>
      </a>
      {children}
    </div>
  );
}

export interface Counted {
  postCount: number | null;
  followerCount: number;
  followingCount: number;
}

export function Counts({ of }: { of: Counted }): ReactNode {
  const counts = { Posts: of.postCount, Followers: of.followerCount, Following: of.followingCount };
  return (
    <dl className="counts">
      {Object.entries(counts).map(([name, count]) => (
        <div key={name}>
          <dt className="quiet">{name}</dt>
          <dd>{count?.toLocaleString() ?? '–'}</dd>
        </div>
      ))}
    </dl>
  );
}
