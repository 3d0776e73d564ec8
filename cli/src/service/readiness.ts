import type { Readiness } from '@fanline/gateway';
import { SUBGRAPH_NAMES, URL_SETTINGS, type Config, type Platform, type Statement } from '@fanline/platform';
import type { Role } from './roles.ts';

const probe: Statement<never> = { name: 'probe', text: 'SELECT FROM timeline_epoch' };

const succeeds = (attempt: Promise<unknown>): Promise<boolean> =>
  attempt.then(
    () => true,
    () => false,
  );

const answers = (url: string): Promise<boolean> =>
  fetch(new URL('/readyz', url), { signal: AbortSignal.timeout(2000) }).then(
    async (response) => (await response.text()) !== '' && response.ok,
    () => false,
  );

/**
 * A process is ready if it can do its job, not if all is well: requests need only Postgres, a gateway needs some
 * subgraph, and a process that is nothing but a worker needs all three stores.
 */
export async function checkReadiness(config: Config, roles: Role[], platform?: Platform): Promise<Readiness> {
  const apart = roles.includes('gateway')
    ? SUBGRAPH_NAMES.filter((name) => !roles.includes(name) && config[URL_SETTINGS[name]])
    : [];
  const checks: [string, Promise<boolean>][] = apart.map((name) => [
    name,
    answers(config[URL_SETTINGS[name]] ?? ''),
  ]);
  if (platform) {
    checks.push(
      ['postgres', succeeds(platform.db.query(probe))],
      ['redis', succeeds(platform.redis.ping())],
      ['nats', succeeds(platform.bus.requireJetStream())],
    );
  }
  const up = new Map(await Promise.all(checks.map(async ([name, check]) => [name, await check] as const)));
  const ready = roles.every((role) => role === 'worker')
    ? [...up.values()].every(Boolean)
    : (up.get('postgres') ?? [...up.values()].some(Boolean));
  return { ready, checks: Object.fromEntries([...up].map(([name, isUp]) => [name, isUp ? 'up' : 'down'])) };
}
