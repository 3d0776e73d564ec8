import type { ReactNode } from 'react';
import { readReadiness, type Readiness } from '../api.ts';
import { Loaded } from '../parts/loaded.tsx';
import { Title } from '../parts/title.tsx';
import { Badge, counted, duration, Time } from '../parts/values.tsx';
import { linkTo } from '../route.ts';
import { useAnswer } from '../use-answer.ts';

const EVERY_MS = 5000;

interface Lane {
  name: string;
  events: number;
  failing: number;
  lagSeconds: number;
  isLate: boolean;
}

interface FailingEvent {
  kind: string;
  userId: string | null;
  subscriber: string | null;
  attempts: number;
  error: string;
  createdAt: string;
}

interface Work {
  backlog: { lanes: Lane[]; failingEvents: FailingEvent[] };
  webhookReceivers: { number: number; state: string; failing: number }[];
}

const WORK = `{
  backlog {
    lanes { name events failing lagSeconds isLate }
    failingEvents { kind userId subscriber attempts error createdAt }
  }
  webhookReceivers { number state failing }
}`;

const NAMES: Record<string, string> = { postgres: 'Postgres', redis: 'Redis', nats: 'NATS' };
const nameOf = (check: string): string => NAMES[check] ?? `The ${check} subgraph`;

const STATES: Record<string, string> = { up: 'Up', down: 'Down', 'read-only': 'Read-only' };

const LANE_WORK: Record<string, string> = {
  graph: 'Follows, reactions, inboxes, accounts',
  posts: 'Delivery of posts',
  large: 'Delivery for large accounts',
  sweep: 'Erasures, accounts going public',
};

const failingIn = (lanes: Lane[]): number => lanes.reduce((sum, { failing }) => sum + failing, 0);

function troublesIn(readiness?: Readiness, work?: Work): string[] {
  const lanes = work?.backlog.lanes ?? [];
  const failing = failingIn(lanes);
  return [
    ...Object.entries(readiness?.checks ?? {})
      .filter(([, state]) => state !== 'up')
      .map(([check, state]) => `${nameOf(check)} is ${state}.`),
    ...lanes.filter(({ isLate }) => isLate).map(({ name }) => `The ${name} lane is late.`),
    ...(failing > 0 ? [`${counted(failing, 'event is', 'events are')} failing.`] : []),
    ...(work?.webhookReceivers ?? [])
      .filter((receiver) => receiver.state !== 'UP' || receiver.failing > 0)
      .map(({ number }) => `Webhook receiver ${number} is not taking all events.`),
  ];
}

const Lanes = ({ lanes }: { lanes: Lane[] }): ReactNode => (
  <table aria-labelledby="lanes">
    <thead>
      <tr>
        {['Lane', 'Waiting', 'Failing', 'Lag'].map((heading) => (
          <th key={heading} scope="col">
            {heading}
          </th>
        ))}
      </tr>
    </thead>
    <tbody>
      {lanes.map(({ name, events, failing, lagSeconds, isLate }) => (
        <tr key={name}>
          <th scope="row">
            {name} <small className="quiet">{LANE_WORK[name]}</small>
          </th>
          <td>{events.toLocaleString('en')}</td>
          <td>{failing.toLocaleString('en')}</td>
          <td>
            {isLate && <Badge tone="bad">Late</Badge>} {duration(lagSeconds)}
          </td>
        </tr>
      ))}
    </tbody>
  </table>
);

function Failing({ lanes, failingEvents }: Work['backlog']): ReactNode {
  if (failingEvents.length === 0) return <p className="quiet">No event is failing.</p>;
  return (
    <>
      <p className="quiet">
        Each is tried again until it succeeds, and holds up no other.
        {failingIn(lanes) > failingEvents.length && ` These are ${failingEvents.length} of them.`}
      </p>
      <ul className="rows" aria-labelledby="failing">
        {failingEvents.map(({ kind, userId, subscriber, attempts, error, createdAt }, index) => (
          <li key={index} className="stack">
            <div className="line">
              <code className="strong">{kind}</code>
              {userId && <a href={linkTo(`accounts/${userId}`)}>{userId}</a>}
              <span className="quiet">
                {subscriber && `${subscriber} · `}
                {counted(attempts, 'attempt')}
              </span>
              <span className="quiet end">
                <Time at={createdAt} />
              </span>
            </div>
            <pre>{error}</pre>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Health(): ReactNode {
  // Two reads, since the first is what explains a failure of the second.
  const readiness = useAnswer(readReadiness, EVERY_MS);
  const work = useAnswer((ask) => ask<Work>(WORK), EVERY_MS);
  const troubles = [
    ...troublesIn(readiness.problem ? undefined : readiness.data, work.problem ? undefined : work.data),
    ...((readiness.problem ?? work.problem) ? ['Not everything could be checked.'] : []),
  ];
  const isWell = troubles.length === 0 && readiness.data && work.data;
  return (
    <>
      <Title>Health</Title>
      <p role="status" className="notice strong" data-tone={isWell ? 'good' : troubles[0] && 'bad'}>
        {troubles.join(' ') || (isWell ? 'All is well.' : 'Checking…')}
      </p>
      <h2 id="reach">What this process can reach</h2>
      <Loaded answer={readiness}>
        {({ checks }) => (
          <ul className="tiles" aria-labelledby="reach">
            {Object.entries(checks).map(([check, state]) => (
              <li key={check} className="card line">
                {nameOf(check)} <Badge tone={state === 'up' ? 'good' : 'bad'}>{STATES[state]}</Badge>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <h2 id="lanes">Background work</h2>
      <Loaded answer={work}>
        {({ backlog }) => (
          <>
            <Lanes lanes={backlog.lanes} />
            <h2 id="failing">Failing events</h2>
            <Failing {...backlog} />
          </>
        )}
      </Loaded>
    </>
  );
}
