// All that a moderator reads of one case.
import type { ReactNode } from 'react';
import { Labels, Standing } from '../parts/moderation.tsx';
import { PersonLink } from '../parts/person.tsx';
import { Audience, Other, type Post } from '../parts/post.tsx';
import { UserText } from '../parts/user-content.tsx';
import { Badge, spelledOut, Time } from '../parts/values.tsx';
import { linkTo } from '../route.ts';
import { authorOf, inWords, sortOf, type Case } from './case.ts';
import { ACTIONS } from './decision.ts';
import { Versions } from './versions.tsx';

function Surroundings({ item }: { item: Case }): ReactNode {
  const [{ target, authorCase }, author] = [item, authorOf(item)];
  const spaces = (target?.isReply ? target.threadRoot?.spaces : target?.spaces) ?? [];
  return (
    <>
      {author && (
        <div className="line">
          <span className="quiet">Author</span>
          <PersonLink person={{ ...author, isSuspended: false }} />
          <Standing of={author} />
          {authorCase?.isOpen && (
            <a href={linkTo(`cases/${author.id}`)}>
              has an open case: {authorCase.appeal ? 'an appeal' : inWords(authorCase.reasons)}
            </a>
          )}
        </div>
      )}
      {spaces.length > 0 && (
        <div className="line">
          <span className="quiet">In</span>
          {spaces.map(({ id, name }) => (
            <bdi key={id} className="badge">
              {name}
            </bdi>
          ))}
        </div>
      )}
      {target?.isReply && <Other verb="Answers" post={target.replyTo} />}
      {target?.isQuote && <Other verb="Quotes" post={target.quoted} />}
    </>
  );
}

const Reports = ({ reports }: { reports: Case['latestReports'] }): ReactNode => (
  <ul className="record" aria-label="Latest reports">
    {reports.map(({ reason, text, createdAt, reporter }, at) => (
      <li key={at}>
        <div className="line">
          <span className="strong">{reason}</span>
          {reporter && <PersonLink person={reporter} />}
          <span className="quiet end">
            <Time at={createdAt} />
          </span>
        </div>
        <UserText text={text ?? ''} />
      </li>
    ))}
  </ul>
);

const History = ({ decisions }: { decisions: Case['decisions'] }): ReactNode => (
  <ul className="record" aria-label="Decisions">
    {decisions.map(({ action, reason, message, labels, until, decidedAt, by, appeal }, at) => (
      <li key={at}>
        <div className="line">
          <span>
            <span className="strong">{ACTIONS[action].done}</span> {reason && `for ${reason} `}by{' '}
            <bdi>{spelledOut(by ?? 'Fanline')}</bdi>
          </span>
          {until && (
            <span>
              until <Time at={until} />
            </span>
          )}
          <Labels labels={labels} />
          <span className="quiet end">
            <Time at={decidedAt} />
          </span>
        </div>
        <UserText text={message ?? ''} />
        {appeal && (
          <blockquote>
            <p className="quiet">Appealed</p>
            <UserText text={appeal} />
          </blockquote>
        )}
      </li>
    ))}
  </ul>
);

export function Evidence({ item }: { item: Case }): ReactNode {
  const { targetId, isOpen, since, target, content, appeal, reasons, latestReports, decisions } = item;
  const sort = sortOf(targetId);
  return (
    <>
      <div className="line" id="grounds">
        {reasons.map((each) => (
          <Badge key={each.reason} tone="bad">
            {inWords([each])}
          </Badge>
        ))}
        {sort === 'Post' && content && <Audience of={content.audience as Post['audience']} />}
        <span className="quiet">
          {isOpen ? 'Open' : 'Closed'} since <Time at={since} />
        </span>
        {target && sort !== 'Space' && (
          <a href={linkTo(`${sort.toLowerCase()}s/${targetId}`)}>Open the {sort.toLowerCase()}</a>
        )}
      </div>
      {target && <Standing of={target} />}
      {target?.moderation.state === 'HELD' && (
        <p className="notice" data-tone="warning">
          The check has held this post. Only its author sees it until you let it through.
        </p>
      )}
      {appeal && (
        <div className="version stack" data-tone="warning">
          <h3>An appeal waits for an answer</h3>
          <UserText text={appeal} />
          <p className="quiet">Restore grants it, and Dismiss lets the decision stand.</p>
        </div>
      )}
      <Surroundings item={item} />
      <Versions item={item} />
      {decisions.length > 0 && (
        <>
          <h3>Decisions</h3>
          <History decisions={decisions} />
        </>
      )}
      {latestReports.length > 0 && (
        <>
          <h3>Latest reports</h3>
          <Reports reports={latestReports} />
        </>
      )}
    </>
  );
}
