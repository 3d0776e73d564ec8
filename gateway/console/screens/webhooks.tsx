import type { ReactNode } from 'react';
import { Loaded } from '../parts/loaded.tsx';
import { Title } from '../parts/title.tsx';
import { Badge, counted, duration, Facts, Time, type Tone } from '../parts/values.tsx';
import { useAnswer } from '../use-answer.ts';

const EVERY_MS = 5000;
/** The API counts no further. */
const MOST_COUNTED = 10_000;

const STATES = {
  UP: ['Up', 'good'],
  PAUSED: ['Paused', 'warning'],
  DOWN: ['Down', 'bad'],
  STOPPED: ['Stopped by HTTP 410, until a replay', 'bad'],
  NOT_STARTED: ['No worker has run with this URL', 'warning'],
} satisfies Record<string, [string, Tone]>;

const UP_BUT_FAILING: [string, Tone] = ['Up, with failures', 'warning'];

interface Delivery {
  eventId: string;
  eventType: string;
  occurredAt: string;
  failures: number;
  dueAt: string;
}

interface Receiver {
  number: number;
  origin: string;
  state: keyof typeof STATES;
  downSince: string | null;
  pausedUntil: string | null;
  waiting: number;
  failing: number;
  lagSeconds: number;
  expired: number;
  lastError: string | null;
  failingDeliveries: Delivery[];
}

const RECEIVERS = `{ webhookReceivers {
  number origin state downSince pausedUntil waiting failing lagSeconds expired lastError
  failingDeliveries { eventId eventType occurredAt failures dueAt }
} }`;

const DeliveryRow = ({ eventId, eventType, occurredAt, failures, dueAt }: Delivery): ReactNode => (
  <li>
    <div className="line">
      <code className="strong">{eventType}</code>
      <code className="quiet">{eventId}</code>
      <span className="quiet end">
        <Time at={occurredAt} />
      </span>
    </div>
    <p className="quiet">
      {counted(failures, 'failure')}; due again at <Time at={dueAt} />
    </p>
  </li>
);

function ReceiverCard(receiver: Receiver): ReactNode {
  const { number, origin, state, waiting, failing, expired, failingDeliveries } = receiver;
  const [label, tone] = state === 'UP' && failing > 0 ? UP_BUT_FAILING : STATES[state];
  return (
    <section className="card stack" aria-label={`Receiver ${number}`}>
      <div className="line">
        <h2>
          {number}. {origin}
        </h2>
        <Badge tone={tone}>{label}</Badge>
      </div>
      <Facts
        of={{
          Waiting: `${waiting.toLocaleString('en')}${waiting >= MOST_COUNTED ? ' or more' : ''}`,
          Failing: failing.toLocaleString('en'),
          Lag: duration(receiver.lagSeconds),
          'Expired undelivered': expired > 0 && expired.toLocaleString('en'),
          'Down since': receiver.downSince && <Time at={receiver.downSince} />,
          'Paused until': receiver.pausedUntil && <Time at={receiver.pausedUntil} />,
          'Last error': (state !== 'UP' || failing > 0) && receiver.lastError,
        }}
      />
      {/* The list starts closed, so that it does not push the next receiver out of view. */}
      {failingDeliveries.length > 0 && (
        <details>
          <summary>
            {failing > failingDeliveries.length ? 'The oldest failing deliveries' : 'Failing deliveries'}
          </summary>
          <ul className="rows">
            {failingDeliveries.map((delivery) => (
              <DeliveryRow key={delivery.eventId} {...delivery} />
            ))}
          </ul>
        </details>
      )}
    </section>
  );
}

export function Webhooks(): ReactNode {
  const answer = useAnswer((ask) => ask<{ webhookReceivers: Receiver[] }>(RECEIVERS), EVERY_MS);
  return (
    <>
      <Title>Webhooks</Title>
      <Loaded answer={answer}>
        {({ webhookReceivers }) =>
          webhookReceivers.length === 0 ? (
            <p className="card">
              No receiver is set. The operator names them in <code>WEBHOOK_URLS</code>, for the workers and
              for the activity subgraph.
            </p>
          ) : (
            <>
              {webhookReceivers.map((receiver) => (
                <ReceiverCard key={receiver.number} {...receiver} />
              ))}
              <p className="quiet">
                An accepted delivery is not kept. The operator can try a receiver with{' '}
                <code>fanline webhooks test</code>, and send events again with{' '}
                <code>fanline webhooks replay</code>.
              </p>
            </>
          )
        }
      </Loaded>
    </>
  );
}
