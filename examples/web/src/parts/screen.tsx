import { ArrowLeft } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { NavLink, useLocation, useNavigate } from 'react-router';
import { Button } from './button.tsx';

/** The path and the name of each tab. */
export type TabList = [string, string][];

export const Tabs = ({ label, tabs }: { label: string; tabs: TabList }): ReactNode => (
  <nav className="tabs" aria-label={label}>
    {tabs.map(([path, name]) => (
      <NavLink key={path} to={path} end>
        {name}
      </NavLink>
    ))}
  </nav>
);

function Back(): ReactNode {
  const navigate = useNavigate();
  const isFirstScreen = useLocation().key === 'default';
  return (
    <Button
      className="icon"
      aria-label="Back"
      onClick={() => void (isFirstScreen ? navigate('/') : navigate(-1))}
    >
      <ArrowLeft size={20} />
    </Button>
  );
}

interface Props {
  title: string;
  hasBack?: boolean;
  action?: ReactNode;
  tabs?: TabList;
  children: ReactNode;
}

export function Screen({ title, hasBack, action, tabs, children }: Props): ReactNode {
  useEffect(() => void (document.title = `${title} · Fanline`), [title]);
  return (
    <>
      <div className="heading">
        {hasBack && <Back />}
        <h1 tabIndex={-1}>
          <bdi>{title}</bdi>
        </h1>
        {action}
      </div>
      {tabs && <Tabs label={title} tabs={tabs} />}
      {children}
    </>
  );
}
