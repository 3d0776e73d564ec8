import type { ReactNode } from 'react';
import { Boundary } from './parts/boundary.tsx';
import { Title } from './parts/title.tsx';
import { linkTo, useRoute, type Route } from './route.ts';
import { AccountScreen } from './screens/account.tsx';
import { Cases } from './screens/cases.tsx';
import { Events } from './screens/events.tsx';
import { Explain } from './screens/explain.tsx';
import { Find } from './screens/find.tsx';
import { Health } from './screens/health.tsx';
import { PostScreen, RecentPosts } from './screens/posts.tsx';
import { Webhooks } from './screens/webhooks.tsx';

const SECTIONS = {
  health: 'Health',
  webhooks: 'Webhooks',
  events: 'Events',
  cases: 'Cases',
  accounts: 'Accounts',
  posts: 'Posts',
  explain: 'Explain',
};

function Screen({ parts: [section = 'health', id, list], search }: Route): ReactNode {
  const given = (name: string): string => search.get(name)?.trim() ?? '';
  switch (section) {
    case 'health':
      return <Health />;
    case 'webhooks':
      return <Webhooks />;
    case 'events':
      return <Events />;
    case 'cases':
      return <Cases id={id} />;
    case 'accounts':
      return id ? <AccountScreen key={id} id={id} list={list} /> : <Find text={given('text')} />;
    case 'posts': {
      const postId = id ?? given('id');
      return postId ? <PostScreen key={postId} id={postId} /> : <RecentPosts />;
    }
    case 'explain':
      return <Explain account={given('account')} post={given('post')} />;
    default:
      return <Title>No such screen</Title>;
  }
}

export function Shell({ name, onSignOut }: { name: string; onSignOut: () => void }): ReactNode {
  const route = useRoute();
  return (
    <>
      <header className="top">
        <span className="brand">
          <img src="icon.svg" alt="" width="24" height="24" /> <span>Fanline console</span>
        </span>
        <nav aria-label="Sections" className="tabs">
          {Object.entries(SECTIONS).map(([section, label]) => (
            <a
              key={section}
              href={linkTo(section)}
              aria-current={section === (route.parts[0] ?? 'health') ? 'page' : undefined}
            >
              {label}
            </a>
          ))}
        </nav>
        <span className="who">
          <span className="unseen">Signed in as </span>
          <bdi>{name}</bdi>
        </span>
        <button onClick={onSignOut}>Sign out</button>
      </header>
      <main>
        <Boundary address={location.hash}>
          <Screen {...route} />
        </Boundary>
      </main>
    </>
  );
}
