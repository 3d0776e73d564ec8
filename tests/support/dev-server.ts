import { readConfig } from '../../cli/src/config.ts';
import { devParts } from '../../cli/src/demo/routes.ts';
import { startService } from '../../cli/src/service/service.ts';
import { SERVING_ROLES } from './launch.ts';

/** The app's gateway as `fanline dev` runs it, without the wait for the demo community. */
export function launchDev(app, changes = {}) {
  const config = readConfig({ PORT: '0', METRICS_PORT: '0', ...app.settings, ...changes });
  return startService(config, SERVING_ROLES, devParts(config));
}

/** How many subscriptions a process has open. */
export const subscriptionsOf = async ({ metricsUrl }) =>
  Number(/^fanline_subscriptions (\d+)$/m.exec(await (await fetch(metricsUrl)).text())?.[1]);
