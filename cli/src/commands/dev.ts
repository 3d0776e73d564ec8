import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { migrate, UsageError, withConnection, type Config, type Environment } from '@fanline/platform';
import { readConfig, SETTING_NAMES } from '../config.ts';
import { demoAsk } from '../demo/ask.ts';
import { openDemoCases } from '../demo/cases.ts';
import { demoCommunity } from '../demo/community.ts';
import { fillDemoInboxes } from '../demo/inboxes.ts';
import { devParts } from '../demo/routes.ts';
import { MIGRATIONS } from '../files.ts';
import { announceRunning, givenSettings, runningIn } from '../local/running.ts';
import { LOCAL_SERVERS } from '../local/servers.ts';
import { listen } from '../service/listen.ts';
import { ROLES } from '../service/roles.ts';
import { startService } from '../service/service.ts';
import { importRows } from '../transfer/import.ts';
import { stopSignal, untilStopped } from './until-stopped.ts';

const say = (line: string): void => console.log(line);

/** Made once and kept with the data, so that tokens stay good across restarts. */
async function secretsIn(root: string): Promise<{ password: string; jwtSecret: string }> {
  const file = join(root, 'secrets.json');
  await mkdir(root, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) {
    const secrets = { password: randomBytes(16).toString('hex'), jwtSecret: randomBytes(32).toString('hex') };
    await writeFile(file, JSON.stringify(secrets), { mode: 0o600 });
  }
  return JSON.parse(await readFile(file, 'utf8')) as { password: string; jwtSecret: string };
}

/** Tells whether it has loaded the demo now. */
async function loadDemoOnce(config: Config, isAskedFor: boolean): Promise<boolean> {
  const { rowCount } = await withConnection(config, (client) => client.query('SELECT FROM users LIMIT 1'));
  if (rowCount && isAskedFor) say('The database has accounts, so the demo community is not loaded');
  if (rowCount) return false;
  say('Loading the demo community');
  await importRows(config, demoCommunity(config));
  return true;
}

export interface DevOptions {
  port?: string;
  data: string;
  /** Unset, the demo goes only into a database that this command starts. */
  demo?: boolean;
  allowHost?: string[];
}

export async function dev(options: DevOptions): Promise<void> {
  const root = resolve(options.data);
  const given = Object.entries(givenSettings()).filter(([name]) => SETTING_NAMES.includes(name));
  const settings: Environment = {
    FANOUT_THRESHOLD: '500',
    ...Object.fromEntries(given),
    ...(options.port && { PORT: options.port }),
  };
  const { HOST, PORT } = readConfig(settings);
  const loadsDemo = options.demo ?? !settings.DATABASE_URL;
  const other = runningIn(root);
  if (other)
    throw new UsageError(
      `Process ${other.pid} is already running on ${root}; stop it, or choose another folder with --data`,
    );
  const probe = createServer();
  await listen(probe, '--port', HOST, PORT);
  await once(probe.close(), 'close');

  const stopping = stopSignal();
  const stops: (() => unknown)[] = [];
  try {
    const { password, jwtSecret } = await secretsIn(root);
    settings.JWT_SECRET ??= jwtSecret;
    const missing = Object.entries(LOCAL_SERVERS).filter(([setting]) => !settings[setting]);
    // A first start may have to download all three. If one fails, the others still finish and clean up.
    const preparing = missing.map(
      async ([setting, prepare]) => [setting, await prepare({ root, password, say })] as const,
    );
    await Promise.allSettled(preparing);
    for (const [setting, server] of await Promise.all(preparing)) {
      if (stopping.aborted) return;
      say(`Starting ${server.spec.name}`);
      stops.push(() => server.stop());
      settings[setting] = (await server.start()).spec.url;
    }
    if (stopping.aborted) return;
    const config = readConfig(settings);
    await migrate(config, MIGRATIONS, say, { finish: true });
    const isDemoNew = loadsDemo && (await loadDemoOnce(config, options.demo === true));
    const service = await startService(config, [...ROLES], devParts(config, options.allowHost));
    stops.push(() => service.stop(), announceRunning(root, settings));
    const ask = demoAsk(config, `${service.url}/graphql`);
    if (isDemoNew) await Promise.all([fillDemoInboxes(config, ask), openDemoCases(config, ask)]);
    const place = givenSettings().DATABASE_URL ? 'the database at DATABASE_URL' : root;
    say(`\nFanline is running. Ctrl-C stops it; the data stays in ${place}\n`);
    if (!loadsDemo && options.demo === undefined)
      say('No demo data is loaded into that database without --demo.\n');
    say(`  GraphiQL     ${service.url}/graphql\n  Example app  ${service.url}/app/`);
    say(config.CONSOLE === false ? '' : `  Console      ${service.url}/console/\n`);
    await Promise.race([untilStopped(stopping), service.failure]);
  } finally {
    for (const stop of stops.toReversed()) await stop();
  }
}
