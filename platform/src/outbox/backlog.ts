import { Gauge } from 'prom-client';
import type { Platform } from '../platform.ts';
import type { Database, Statement } from '../stores/postgres.ts';
import { LANES, type Lane } from './events.ts';

export interface Backlog {
  lane: Lane;
  events: number;
  failing: number;
  /** The age of the oldest unfinished event. */
  lagSeconds: number;
}

const countRows: Statement<Backlog> = {
  name: 'count-outbox',
  text: `SELECT lane, count(*)::int AS events, count(last_error)::int AS failing,
    greatest(0, extract(epoch FROM now() - min(created_at)))::float8 AS "lagSeconds" FROM outbox GROUP BY lane`,
};

export async function readBacklog(db: Database): Promise<Backlog[]> {
  const rows = await db.query(countRows);
  return LANES.map(
    (lane) => rows.find((row) => row.lane === lane) ?? { lane, events: 0, failing: 0, lagSeconds: 0 },
  );
}

export function exposeBacklog({ db, metrics, config }: Platform): void {
  let reading: Promise<Backlog[]> | undefined;
  const gauge = (name: string, help: string, value: (backlog: Backlog) => number): Gauge =>
    new Gauge({
      name,
      help,
      labelNames: ['lane'],
      registers: [metrics],
      async collect() {
        // The gauges of one scrape share a query. With Postgres down they are absent, not stale.
        reading ??= readBacklog(db)
          .catch(() => [])
          .finally(() => (reading = undefined));
        const lanes = await reading;
        this.reset();
        for (const backlog of lanes) this.set({ lane: backlog.lane }, value(backlog));
      },
    });
  gauge('fanline_outbox_events', 'Unfinished events.', (backlog) => backlog.events);
  gauge(
    'fanline_outbox_failing',
    'Unfinished events whose last attempt failed.',
    (backlog) => backlog.failing,
  );
  gauge('fanline_outbox_lag_seconds', 'Age of the oldest unfinished event.', (backlog) => backlog.lagSeconds);
  gauge('fanline_outbox_late', '1 while lag is past LAG_DEADLINE_SECONDS.', (backlog) =>
    Number(backlog.lagSeconds > config.LAG_DEADLINE_SECONDS),
  );
}
