import type { ReactNode } from 'react';
import { Route, Routes, useLocation } from 'react-router';
import { Screen } from './parts/screen.tsx';
import { Followers, Following } from './screens/follows.tsx';
import { ForYou, Home } from './screens/home.tsx';
import { Inbox } from './screens/inbox.tsx';
import { ListMembers } from './screens/list-members.tsx';
import { ListFeed } from './screens/list.tsx';
import { Lists } from './screens/lists.tsx';
import { MutedWords } from './screens/muted-words.tsx';
import { Likes, Reposts } from './screens/post-people.tsx';
import { Profile } from './screens/profile.tsx';
import { Requests } from './screens/requests.tsx';
import { Search } from './screens/search.tsx';
import { Blocked, CloseFriends, Muted } from './screens/settings-people.tsx';
import { Settings } from './screens/settings.tsx';
import { Tag } from './screens/tag.tsx';
import { Thread } from './screens/thread.tsx';

const NotFound = (): ReactNode => (
  <Screen title="Not found">
    <p className="note">There is no such page.</p>
  </Screen>
);

export const Screens = (): ReactNode => (
  // The key keeps one profile's or thread's state out of the next one's.
  <Routes key={useLocation().pathname}>
    <Route path="/" element={<Home />} />
    <Route path="/for-you" element={<ForYou />} />
    <Route path="/search" element={<Search />} />
    <Route path="/inbox" element={<Inbox />} />
    <Route path="/inbox/requests" element={<Requests />} />
    <Route path="/lists" element={<Lists />} />
    <Route path="/lists/:id" element={<ListFeed />} />
    <Route path="/lists/:id/members" element={<ListMembers />} />
    <Route path="/tags/:tag" element={<Tag />} />
    <Route path="/posts/:id" element={<Thread />} />
    <Route path="/posts/:id/likes" element={<Likes />} />
    <Route path="/posts/:id/reposts" element={<Reposts />} />
    <Route path="/people/:handle" element={<Profile />} />
    <Route path="/people/:handle/replies" element={<Profile withReplies />} />
    <Route path="/people/:handle/followers" element={<Followers />} />
    <Route path="/people/:handle/following" element={<Following />} />
    <Route path="/settings" element={<Settings />} />
    <Route path="/settings/close-friends" element={<CloseFriends />} />
    <Route path="/settings/muted" element={<Muted />} />
    <Route path="/settings/blocked" element={<Blocked />} />
    <Route path="/settings/words" element={<MutedWords />} />
    <Route path="*" element={<NotFound />} />
  </Routes>
);
