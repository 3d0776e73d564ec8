import type { Readiness } from '@fanline/gateway';
import { SUBGRAPH_NAMES, URL_SETTINGS, type Config, type Platform, type Statement } from '@fanline/platform';
import type { Role } from './roles.ts';

type State = 'up' | 'down' | 'read-only';

const probe: Statement<{ state: State }> = {
  name: 'probe',
  text: `SELECT CASE current_setting('transaction_read_only') WHEN 'on' THEN 'read-only' ELSE 'up' END AS state FROM timeline_epoch`,
};

const succeeds = (attempt: Promise<unknown>): Promise<State> =>
  attempt.then(
    () => 'up',
    () => 'down',
  );

const answers = (url: string): Promise<State> =>
  fetch(new URL('/readyz', url), { signal: AbortSignal.timeout(2000) }).then(
    async (response) => ((await response.text()) !== '' && response.ok ? 'up' : 'down'),
    () => 'down',
  );

/**
 * A process is ready if it can do its job, not if all is well: requests need only Postgres, even a read-only one;
 * a gateway needs some subgraph; and a process that is nothing but a worker needs all three stores.
 */
export async function checkReadiness(config: Config, roles: Role[], platform?: Platform): Promise<Readiness> {
  const apart = roles.includes('gateway') ? SUBGRAPH_NAMES.filter((name) => !roles.includes(name)) : [];
  const checks: [string, Promise<State>][] = apart.map((name) => [
    name,
    answers(config[URL_SETTINGS[name]] ?? ''),
  ]);
  if (platform) {
    checks.push(
      [
        'postgres',
        platform.db.query(probe).then(
          ([row]) => row?.state ?? 'down',
          () => 'down',
        ),
      ],
      ['redis', succeeds(platform.redis.ping())],
      ['nats', succeeds(platform.bus.requireJetStream())],
    );
  }
  const states = new Map(
    await Promise.all(checks.map(async ([name, check]) => [name, await check] as const)),
  );
  const ready = roles.every((role) => role === 'worker')
    ? [...states.values()].every((state) => state === 'up')
    : platform
      ? states.get('postgres') !== 'down'
      : [...states.values()].includes('up');
  return { ready, checks: Object.fromEntries(states) };
}
