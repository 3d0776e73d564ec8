import { useFeed, useForYou, type ForYouEdge } from 'fanline/react';
import { ArrowUp, Flame, Heart, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../parts/button.tsx';
import { plural, upTo100 } from '../parts/numbers.ts';
import { Screen, type TabList } from '../parts/screen.tsx';
import { Composer } from '../posts/composer.tsx';
import { POST, type Post } from '../posts/fragment.ts';
import { PostList } from '../posts/post-list.tsx';
import { focusHeading } from '../shell/place.tsx';

const TABS: TabList = [
  ['/', 'Following'],
  ['/for-you', 'For you'],
];

const REASONS: Record<ForYouEdge<Post>['reason'], ReactNode> = {
  FOLLOWED: null,
  LIKED_BY_FOLLOWED: (
    <>
      <Heart size={14} /> Liked by someone you follow
    </>
  ),
  LIKED_BY_SIMILAR: (
    <>
      <Heart size={14} /> Liked by people with your taste
    </>
  ),
  POPULAR: (
    <>
      <Flame size={14} /> Popular
    </>
  ),
};

const Refresh = ({ refresh }: { refresh: () => Promise<void> }): ReactNode => (
  <Button className="icon" aria-label="Refresh" title="Refresh" onClick={() => void refresh()}>
    <RefreshCw size={18} />
  </Button>
);

export function Home(): ReactNode {
  const feed = useFeed(POST);
  function showNewPosts(): void {
    scrollTo(0, 0);
    focusHeading();
    void feed.refresh();
  }
  return (
    <Screen title="Home" tabs={TABS} action={<Refresh refresh={feed.refresh} />}>
      <Composer />
      <div className="new-posts" aria-live="polite">
        {feed.newCount > 0 && (
          <Button className="primary" onClick={showNewPosts}>
            <ArrowUp size={16} /> {upTo100(feed.newCount)} new {plural(feed.newCount, 'post')}
          </Button>
        )}
      </div>
      <PostList label="Feed" pages={feed} whenEmpty="Write a post or follow someone to fill your feed." />
    </Screen>
  );
}

export function ForYou(): ReactNode {
  const picks = useForYou(POST);
  return (
    <Screen title="Home" tabs={TABS} action={<Refresh refresh={picks.refresh} />}>
      <PostList
        label="For you"
        pages={picks}
        reasonOf={({ reason }) => REASONS[reason]}
        whenEmpty="There is nothing to pick from yet."
      />
    </Screen>
  );
}
