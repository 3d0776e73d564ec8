import { join } from 'node:path';
import { readConfig, SETTING_NAMES } from '../config.ts';
import { COMMAND } from '../files.ts';
import { ServerProcess } from './server-process.ts';

/**
 * `fanline serve` with these settings and no others. As a process of its own, it is out of reach of a test runner's
 * mocks, fake timers and second copy of `graphql`.
 */
export function prepareFanline(root: string, settings: Record<string, string>): ServerProcess {
  const url = `http://127.0.0.1:${readConfig(settings).PORT}`;
  const unset = Object.fromEntries([...SETTING_NAMES, 'NODE_OPTIONS'].map((name) => [name, '']));
  return new ServerProcess({
    name: 'Fanline',
    url,
    folder: join(root, 'fanline'),
    command: process.execPath,
    args: [COMMAND, 'serve'],
    env: { ...unset, NODE_ENV: 'production', ...settings },
    isReady: () =>
      fetch(`${url}/readyz`).then(
        async (response) => (await response.text(), response.ok),
        () => false,
      ),
  });
}
