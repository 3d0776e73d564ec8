import { execa } from 'execa';
import { expect, vi } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { freePort } from '../../cli/src/local/server-process.ts';
import { ROLES } from '../../cli/src/service/roles.ts';
import { startService } from '../../cli/src/service/service.ts';
import { PACKED_COMMAND } from './packed-command.ts';

/** The roles that answer requests. */
export const SERVING_ROLES = ROLES.filter((role) => role !== 'worker');
export const SUBGRAPH_ROLES = SERVING_ROLES.filter((role) => role !== 'gateway');

/** Settings that give a process the clock of shifted-clock.js. */
export const SHIFTED_CLOCK = {
  NODE_OPTIONS: `--import ${new URL('shifted-clock.js', import.meta.url).href}`,
};

// Apollo's fetch library loads `punycode`. Newer Nodes warn of that only if the caller is outside node_modules, as in the packed command.
const QUIET_PUNYCODE = '--disable-warning=DEP0040';

export function environmentWith(settings) {
  const { PATH, HOME, XDG_CACHE_HOME } = process.env;
  return { PATH, HOME, XDG_CACHE_HOME, ...settings };
}

/** Runs the built command, or the `command` of another checkout, with these settings and no others. */
export const fanline = (args, env = {}, { command = PACKED_COMMAND, ...options } = {}) =>
  execa(process.execPath, [QUIET_PUNYCODE, command, ...args], {
    env: environmentWith(env),
    extendEnv: false,
    reject: false,
    ...options,
  });

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });

export const launchHere = (roles, settings) =>
  startService(readConfig({ PORT: '0', METRICS_PORT: '0', ...settings }), roles);

/** `fanline serve` as a process. Started again, it has the same ports. */
export async function launchApart(roles, settings, command) {
  const [PORT, METRICS_PORT] = [settings.PORT ?? String(await freePort()), String(await freePort())];
  const url = `http://127.0.0.1:${PORT}`;
  let child;
  const service = {
    url,
    metricsUrl: `http://127.0.0.1:${METRICS_PORT}/metrics`,
    log: '',
    async start(changes = {}) {
      child = fanline(
        ['serve', ...roles],
        { ...settings, PORT, METRICS_PORT, ...changes },
        { command, buffer: false, forceKillAfterDelay: false },
      );
      child.stderr.on('data', (text) => (service.log += text));
      await until(() => {
        expect(child.exitCode, service.log.slice(-2000)).toBeNull();
        return fetch(service.metricsUrl).then(
          (response) => response.text(),
          () => false,
        );
      });
      return service;
    },
    exitCode: () => child.exitCode,
    signal: (signal) => child.kill(signal),
    async stop(signal = 'SIGTERM') {
      child.kill(signal);
      child.kill('SIGCONT');
      return (await child).exitCode;
    },
  };
  return service.start();
}
