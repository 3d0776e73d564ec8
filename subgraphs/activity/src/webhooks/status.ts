import {
  columnsOf,
  END_OF_TIME,
  Prisma,
  type Config,
  type Database,
  type Queries,
  type Statement,
  type WebhookReceiver,
} from '@fanline/platform';
import { NOW_POSITION_SQL, timeAt } from '../log/position.ts';
import { untakenSql } from './queues.ts';
import { receiversOf, WHY_STOPPED, type Receiver } from './receivers.ts';

const MOST_COUNTED = 1_000_000;

interface State extends WebhookReceiver {
  /** Since the oldest event that it has not accepted was logged. */
  lagSeconds: number;
  isPaused: boolean;
  isStopped: boolean;
}

const readState: Statement<State> = {
  name: 'read-receiver',
  text: `SELECT ${columnsOf(Prisma.WebhookReceiverScalarFieldEnum, 'receiver')}, coalesce(not_before > now() AND not_before < $2, false) AS "isPaused",
      coalesce(not_before = $2, false) AS "isStopped",
      greatest(0, ${NOW_POSITION_SQL} - least(
        (SELECT min(position) FROM webhook_deliveries WHERE digest = $1),
        (SELECT min(position) FROM ${untakenSql('$1')}))) / 1e6::float8 AS "lagSeconds"
    FROM webhook_receivers AS receiver WHERE digest = $1`,
};

/** Null until a worker has started with the receiver's URL. */
export const stateOf = async (sql: Queries, { digest }: Receiver): Promise<State | null> =>
  (await sql.query(readState, digest, new Date(END_OF_TIME)))[0] ?? null;

/** One line for the operator. */
interface Finding {
  line: string;
  isWell: boolean;
}

interface Counts {
  waiting: number;
  failing: number;
}

const countDeliveries: Statement<Counts> = {
  name: 'count-deliveries',
  text: `SELECT count(*) FILTER (WHERE failures > 0)::int AS failing,
      (count(*) + (SELECT count(*) FROM (SELECT FROM ${untakenSql('$1')} LIMIT $2) AS unsent))::int AS waiting
    FROM webhook_deliveries WHERE digest = $1`,
};

/** Of the events that have not been sent yet, it counts no more than `most`. */
export const countWaiting = async (sql: Queries, { digest }: State, most: number): Promise<Counts> =>
  (await sql.query(countDeliveries, digest, most))[0] ?? { waiting: 0, failing: 0 };

async function describeReceiver(sql: Queries, receiver: Receiver): Promise<Finding> {
  const state = await stateOf(sql, receiver);
  if (!state)
    return { line: `Receiver ${receiver.name}: no worker has run with this URL yet`, isWell: false };
  const { downSince, isPaused, isStopped, notBefore, lastError, lagSeconds, expired } = state;
  const { waiting, failing } = await countWaiting(sql, state, MOST_COUNTED);
  const isWell = !downSince && !isPaused && !isStopped && failing === 0;
  const parts = [
    isStopped ? `stopped (${WHY_STOPPED})` : downSince ? `down since ${downSince.toISOString()}` : 'up',
    isPaused && `paused until ${notBefore?.toISOString()}`,
    `${waiting.toLocaleString('en')}${waiting >= MOST_COUNTED ? ' or more' : ''} waiting`,
    `${failing.toLocaleString('en')} failing`,
    `lag ${lagSeconds.toFixed(1)} s`,
    expired > 0n && `${expired.toLocaleString('en')} expired undelivered`,
    !isWell && `last error: ${lastError}`,
  ];
  return { line: `Receiver ${receiver.name}: ${parts.filter(Boolean).join(', ')}`, isWell };
}

const readLeftBehind: Statement<{ position: bigint | null }> = {
  name: 'read-former-deliveries',
  text: `SELECT min((SELECT min(position) FROM webhook_deliveries WHERE digest = former.digest)) AS position
    FROM webhook_receivers AS former WHERE digest <> ALL($1::text[]) AND NOT replayed`,
};

/** A mended URL is a new receiver, which does not get what the old one had failed to accept. */
async function describeFormer(sql: Queries, current: Receiver[]): Promise<Finding[]> {
  const [left] = await sql.query(
    readLeftBehind,
    current.map(({ digest }) => digest),
  );
  if (!left?.position || current.length === 0) return [];
  const command = `fanline webhooks replay --since ${timeAt(left.position).toISOString()}`;
  return [
    {
      line: `A URL that has left WEBHOOK_URLS did not get all its events; \`${command}\` sends them to today's`,
      isWell: false,
    },
  ];
}

export async function describeReceivers(sql: Queries, config: Config): Promise<Finding[]> {
  const current = receiversOf(config);
  const described = await Promise.all(current.map((receiver) => describeReceiver(sql, receiver)));
  return [...described, ...(await describeFormer(sql, current))];
}

export const troubledReceivers = async (db: Database, config: Config): Promise<string[]> =>
  (await describeReceivers(db.coordinator, config)).flatMap(({ line, isWell }) => (isWell ? [] : line));
