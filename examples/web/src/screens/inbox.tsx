import { useInbox, type InboxItem, type InboxItemType } from 'fanline/react';
import {
  AtSign,
  Bell,
  ChartBar,
  DoorOpen,
  Heart,
  MailPlus,
  MessageCircle,
  Quote,
  Repeat2,
  Shield,
  ShieldCheck,
  UserCheck,
  UserPlus,
  Users,
  type LucideIcon,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { Button } from '../parts/button.tsx';
import { plural } from '../parts/numbers.ts';
import { PagedList } from '../parts/paged-list.tsx';
import { Screen, type TabList } from '../parts/screen.tsx';
import { Time } from '../parts/time.tsx';
import { postPath, profilePath } from '../paths.ts';
import { PERSON, type Person } from '../people/fragment.ts';
import { Avatar } from '../people/person.tsx';
import { POST_CONTENT, type PostContent } from '../posts/fragment.ts';
import { useMe } from '../shell/me.ts';
import { useReport } from '../shell/toasts.tsx';

export const INBOX_TABS: TabList = [
  ['/inbox', 'Activity'],
  ['/inbox/requests', 'Follow requests'],
];

const ACTIONS: Record<InboxItemType, [string, LucideIcon]> = {
  FOLLOWED: ['followed you', UserPlus],
  FOLLOW_REQUESTED: ['asked to follow you', UserPlus],
  REQUEST_ACCEPTED: ['accepted your request', UserCheck],
  MENTIONED: ['mentioned you', AtSign],
  POSTED: ['posted', Bell],
  QUOTED: ['quoted your post', Quote],
  REACTED: ['reacted to your post', Heart],
  REPLIED: ['replied to you', MessageCircle],
  REPOSTED: ['reposted your post', Repeat2],
  SPACE_INVITED: ['invited you to a space', MailPlus],
  SPACE_REQUESTED: ['asked to join your space', DoorOpen],
  SPACE_ACCEPTED: ['accepted you into a space', Users],
  POLL_ENDED: ['in which you voted has closed', ChartBar],
  MODERATED: ['made a decision about something of yours', Shield],
  REPORT_DECIDED: ['looked into your report', ShieldCheck],
  APP: ['sent you a notification', Bell],
};

type Item = InboxItem<Person, PostContent>;

function pathOf({ type, post, actors: [actor], actorCount }: Item, me: Person): string {
  if (post) return postPath(post.id);
  if (type === 'FOLLOW_REQUESTED') return '/inbox/requests';
  if (!actor) return '/inbox';
  return type === 'FOLLOWED' && actorCount > 1
    ? `${profilePath(me.handle)}/followers`
    : profilePath(actor.handle);
}

function Row({ item }: { item: Item }): ReactNode {
  const [action, Icon] = ACTIONS[item.type];
  const others = item.actorCount - 1;
  return (
    <Link className={item.isUnread ? 'inbox-item unread' : 'inbox-item'} to={pathOf(item, useMe())}>
      <Icon size={20} className={item.type.toLowerCase()} />
      <div>
        <div className="faces">
          {item.actors.map((actor) => (
            <Avatar key={actor.id} person={actor} />
          ))}
        </div>
        <p>
          {item.isUnread && <span className="unseen">Unread: </span>}
          <strong>
            <bdi>{item.actors[0]?.displayName ?? (item.type === 'POLL_ENDED' ? 'A poll' : 'The team')}</bdi>
          </strong>
          {others > 0 && ` and ${others.toLocaleString('en')} ${plural(others, 'other')}`} {action}
        </p>
        {item.post && (
          <p className="quiet excerpt" dir="auto">
            {item.post.text}
          </p>
        )}
      </div>
      <span className="quiet small when">
        <Time iso={item.updatedAt} />
      </span>
    </Link>
  );
}

export function Inbox(): ReactNode {
  const inbox = useInbox({ actor: PERSON, post: POST_CONTENT });
  const report = useReport();
  const markRead = (
    <Button isOff={!inbox.edges.some(({ node }) => node.isUnread)} onClick={() => report(inbox.markRead())}>
      Mark all as read
    </Button>
  );
  return (
    <Screen title="Inbox" tabs={INBOX_TABS} action={markRead}>
      <PagedList
        label="Activity"
        pages={inbox}
        keyOf={({ node }) => node.id}
        whenEmpty="Replies, mentions, likes and new followers show up here."
      >
        {({ node }) => <Row item={node} />}
      </PagedList>
    </Screen>
  );
}
