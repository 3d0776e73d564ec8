import { Lock } from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { Link } from 'react-router';
import { profilePath } from '../paths.ts';
import type { Person } from './fragment.ts';

const hueOf = (text: string): number =>
  Array.from(text).reduce((hue, letter) => (hue * 31 + letter.charCodeAt(0) * 47) % 360, 0);

export const colourOf = ({ handle }: Person): CSSProperties => ({ '--hue': hueOf(handle) }) as CSSProperties;

// An emoji or an accented letter can be several code points.
const letters = new Intl.Segmenter();

const initialsOf = (name: string): string =>
  name
    .trim()
    .split(/\s+/, 2)
    .map((word) => letters.segment(word).containing(0)?.segment)
    .join('');

export const Avatar = ({ person }: { person: Person }): ReactNode => (
  <span
    className="avatar"
    aria-hidden
    style={colourOf(person)}
    data-initials={initialsOf(person.displayName)}
  />
);

export const Name = ({ person }: { person: Person }): ReactNode => (
  <strong className="name">
    <bdi>{person.displayName}</bdi>
    {person.isPrivate && <Lock size={13} role="img" aria-label="Private account" />}
  </strong>
);

export function PersonRow({
  person,
  detail,
  children,
}: {
  person: Person;
  detail?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="person">
      <Link to={profilePath(person.handle)}>
        <Avatar person={person} />
        <span className="names">
          <Name person={person} />{' '}
          <span className="quiet">
            @{person.handle}
            {detail && ` · ${detail}`}
          </span>
        </span>
      </Link>
      {children}
    </div>
  );
}
