import { rm, writeFile } from 'node:fs/promises';
import { onTestFinished } from 'vitest';
import { prepareNats, prepareRedis } from '../../cli/src/local/servers.ts';
import { TEST_SETTINGS } from '../support/app.ts';
import { serverOptions } from '../support/servers.ts';
import { freshStores } from '../support/stores.ts';
import { portOf } from '../support/switch.ts';

/** A server until the end of the test. `settingsFor` gives its whole file of settings from its port. */
async function startOwn(prepare, settingsFor, change = () => {}) {
  const options = await serverOptions();
  const server = await prepare(options);
  await writeFile(`${server.spec.folder}.conf`, settingsFor(portOf(server), options.root));
  change(server.spec);
  onTestFinished(() => server.stop('SIGKILL').then(() => rm(options.root, { recursive: true })));
  return Object.assign(await server.start(), { port: portOf(server), root: options.root });
}

export const startRedis = (lines = [], ...flags) =>
  startOwn(
    prepareRedis,
    (port) => ['bind 127.0.0.1', `port ${port}`, 'save ""', ...lines].join('\n'),
    (spec) => {
      spec.args.push(...flags);
      spec.url = spec.url.replace(/:[^:@]*@/, '');
    },
  );

export const startNats = (settings) =>
  startOwn(
    prepareNats,
    (port, root) => `listen: "127.0.0.1:${port}"\n${settings.replace('STORE', `store_dir: "${root}"`)}`,
    (spec) => {
      spec.args.splice(2);
      spec.url = spec.url.replace(/\/\/.*@/, '//');
    },
  );

/** The settings of a Fanline on a database of its own, with the given stores in place of the shared ones. */
export async function settingsWith(changes) {
  const { urls, drop } = await freshStores();
  onTestFinished(drop);
  return { ...TEST_SETTINGS, ...urls, ...changes };
}
