import { useUnreadCount } from 'fanline/react';
import { Bell, House, List, Search, Settings, UserRound, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, matchPath, useLocation } from 'react-router';
import { upTo100 } from '../parts/numbers.ts';
import { profilePath } from '../paths.ts';
import { useMe } from './me.ts';

interface ItemProps {
  to: string;
  /** The screens that belong to it, if they are not just those under `to`. */
  patterns?: string[];
  icon: LucideIcon;
  name: string;
  unread?: number;
}

function Item({ to, patterns = [`${to}/*`], icon: Icon, name, unread = 0 }: ItemProps): ReactNode {
  const { pathname } = useLocation();
  return (
    <Link
      to={to}
      aria-current={patterns.some((pattern) => matchPath(pattern, pathname)) ? 'page' : undefined}
      aria-label={unread > 0 ? `${name}, ${upTo100(unread)} unread` : undefined}
    >
      <span className="glyph">
        <Icon size={22} />
        {unread > 0 && <span className="badge" data-count={upTo100(unread)} />}
      </span>
      {name}
    </Link>
  );
}

export const Navigation = (): ReactNode => (
  <nav className="navigation" aria-label="Main">
    <Item to="/" patterns={['/', '/for-you']} icon={House} name="Home" />
    <Item to="/search" icon={Search} name="Search" />
    <Item to="/inbox" icon={Bell} name="Inbox" unread={useUnreadCount()} />
    <Item to="/lists" icon={List} name="Lists" />
    <Item to={profilePath(useMe().handle)} icon={UserRound} name="Profile" />
    <Item to="/settings" icon={Settings} name="Settings" />
  </nav>
);
