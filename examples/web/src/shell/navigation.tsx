import { useUnreadCount } from 'fanline/react';
import { Bell, House, List, Search, Settings, UserRound, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { NavLink } from 'react-router';
import { upTo100 } from '../parts/numbers.ts';
import { profilePath } from '../paths.ts';
import { useMe } from './me.ts';

function Item({
  to,
  icon: Icon,
  name,
  unread = 0,
}: {
  to: string;
  icon: LucideIcon;
  name: string;
  unread?: number;
}): ReactNode {
  return (
    <NavLink to={to} aria-label={unread > 0 ? `${name}, ${upTo100(unread)} unread` : undefined}>
      <span className="glyph">
        <Icon size={22} />
        {unread > 0 && <span className="badge">{upTo100(unread)}</span>}
      </span>
      {name}
    </NavLink>
  );
}

export const Navigation = (): ReactNode => (
  <nav className="navigation" aria-label="Main">
    <Item to="/" icon={House} name="Home" />
    <Item to="/search" icon={Search} name="Search" />
    <Item to="/inbox" icon={Bell} name="Inbox" unread={useUnreadCount()} />
    <Item to="/lists" icon={List} name="Lists" />
    <Item to={profilePath(useMe().handle)} icon={UserRound} name="Profile" />
    <Item to="/settings" icon={Settings} name="Settings" />
  </nav>
);
