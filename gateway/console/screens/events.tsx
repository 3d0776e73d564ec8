import { useState, type ReactNode } from 'react';
import { EVENT_TYPES } from '../event-types.ts';
import { PagedList } from '../parts/loaded.tsx';
import { CaseLink } from '../parts/moderation.tsx';
import { Title } from '../parts/title.tsx';
import { Badge, spelledOut, Time } from '../parts/values.tsx';
import { linkTo } from '../route.ts';
import { pageOf, usePages } from '../use-pages.ts';

const EVERY_MS = 2000;

interface ChangeEvent {
  type: string;
  occurredAt: string;
  userId: string | null;
  userSubject: string | null;
  targetId: string | null;
  targetSubject: string | null;
  postId: string | null;
  spaceIds: string[];
  spaceKeys: (string | null)[];
  detail: string | null;
  staff: string | null;
}

const EVENTS = `query ($after: String, $types: [String!]) {
  page: recentChangeEvents(first: 50, after: $after, types: $types) {
    ${pageOf('type occurredAt userId userSubject targetId targetSubject postId spaceIds spaceKeys detail staff')}
  }
}`;

const Party = ({ id, subject }: { id: string; subject: string | null }): ReactNode => (
  <a href={linkTo(`accounts/${id}`)}>
    <bdi>{spelledOut(subject ?? id)}</bdi>
  </a>
);

function wordBeforeTarget(type: string): string {
  if (type.startsWith('membership.') || type === 'post.taken-out' || type === 'decision.created') return 'by';
  if (type === 'report.created') return 'about';
  return type === 'inbox.added' ? 'from' : 'to';
}

function LinkToCase({ type, postId, spaceIds, userId, targetId }: ChangeEvent): ReactNode {
  const id = postId ?? spaceIds[0] ?? (type === 'report.created' ? targetId : userId);
  return /^(report|decision|appeal)\./.test(type) && id && <CaseLink targetId={id} />;
}

const EventRow = (event: ChangeEvent): ReactNode => (
  <div className="line">
    <code className="strong event-type">{event.type}</code>
    {event.userId && <Party id={event.userId} subject={event.userSubject} />}
    {event.targetId && (
      <span>
        {wordBeforeTarget(event.type)} <Party id={event.targetId} subject={event.targetSubject} />
      </span>
    )}
    {event.postId && <a href={linkTo(`posts/${event.postId}`)}>post</a>}
    {event.spaceIds.map((id, at) => (
      <span key={id}>
        space <bdi>{spelledOut(event.spaceKeys[at] ?? id)}</bdi>
      </span>
    ))}
    <LinkToCase {...event} />
    {event.detail && <Badge>{event.detail}</Badge>}
    {event.staff && (
      <Badge tone="warning">
        Staff: <bdi>{spelledOut(event.staff)}</bdi>
      </Badge>
    )}
    <span className="quiet end">
      <Time at={event.occurredAt} />
    </span>
  </div>
);

function Log({ type, isLive, onPause }: { type: string; isLive: boolean; onPause: () => void }): ReactNode {
  const pages = usePages<ChangeEvent>(EVENTS, { types: type ? [type] : null }, isLive ? EVERY_MS : undefined);
  // Older pages continue the one in view, so that one must stand still.
  function readMore(): void {
    onPause();
    pages.readMore();
  }
  return (
    <PagedList pages={{ ...pages, readMore }} label="Events" empty="The log has no such event.">
      {(event) => <EventRow {...event} />}
    </PagedList>
  );
}

export function Events(): ReactNode {
  const [type, setType] = useState('');
  const [isLive, setIsLive] = useState(true);
  return (
    <>
      <Title>Event log</Title>
      <div className="fields">
        <label>
          Type
          <select value={type} onChange={({ target }) => setType(target.value)}>
            <option value="">All types</option>
            {EVENT_TYPES.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        </label>
        <button onClick={() => setIsLive(!isLive)}>{isLive ? 'Pause' : 'Resume'}</button>
      </div>
      <p role="status" className="quiet">
        {isLive ? 'Live: the newest events, every two seconds.' : 'Paused.'} Accounts are named by their
        subjects.
      </p>
      <Log key={type} type={type} isLive={isLive} onPause={() => setIsLive(false)} />
    </>
  );
}
