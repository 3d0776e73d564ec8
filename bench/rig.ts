import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createRuntime, openPlatform, withConnection } from '@fanline/platform';
import type { Environment } from '@fanline/platform';
import { readConfig } from '../cli/src/config.ts';
import type { ServerProcess } from '../cli/src/local/server-process.ts';
import { LOCAL_SERVERS, type ServerOptions } from '../cli/src/local/servers.ts';
import { runCommand, Site } from './site.ts';

export const THRESHOLD = 5000;

// Every contender gets the same Postgres, with room for the data in its own cache.
export const POSTGRES_FLAGS = ['-c', 'shared_buffers=2GB', '-c', 'max_connections=300'];

/** Private stores on loopback, in a folder that is removed at the end. */
export class Rig {
  readonly stops: (() => Promise<unknown>)[] = [];
  readonly storePids: number[] = [];
  readonly #urls: Environment = {};
  root = '';
  postgres!: ServerProcess;

  get serverOptions(): ServerOptions {
    return { root: this.root, password: 'bench', say: console.error };
  }

  async start(): Promise<void> {
    this.root = await mkdtemp(join(tmpdir(), 'fanline-bench-'));
    this.stops.push(() => rm(this.root, { recursive: true, force: true }));
    for (const [setting, prepare] of Object.entries(LOCAL_SERVERS)) {
      const server = await prepare(this.serverOptions);
      if (setting === 'DATABASE_URL') this.postgres = server;
      await server.start(...(setting === 'DATABASE_URL' ? POSTGRES_FLAGS : []));
      this.stops.push(() => server.stop(setting === 'DATABASE_URL' ? 'SIGQUIT' : 'SIGKILL'));
      this.storePids.push(Number(server.pid));
      this.#urls[setting] = server.spec.url;
    }
  }

  /** With another checkout, that one makes the tables and serves the site. `copyOf` names a site that no server uses. */
  async site(name: string, checkout?: string, copyOf = 'template1'): Promise<Site> {
    await withConnection(readConfig(this.#urls), async (client) => {
      await client.query('SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1', [
        copyOf,
      ]);
      await client.query(`CREATE DATABASE ${name} TEMPLATE ${copyOf}`);
    });
    return this.siteOn(
      name,
      { url: new URL(`/${name}`, this.#urls.DATABASE_URL).href, servers: [this.postgres] },
      checkout,
    );
  }

  /** A site in an empty database of any Postgres servers, with the rig's Redis and NATS. */
  async siteOn(
    name: string,
    database: { url: string; servers: ServerProcess[] },
    checkout?: string,
  ): Promise<Site> {
    const settings = {
      ...this.#urls,
      DATABASE_URL: database.url,
      STORE_PREFIX: name,
      JWT_SECRET: 'a-benchmark-secret-of-32-characters',
      FANOUT_THRESHOLD: String(THRESHOLD),
      RATE_LIMITS: 'off',
      AUDIT_EVERY_SECONDS: '0',
      SUGGESTIONS_EVERY_SECONDS: '0',
      LOG_LEVEL: 'error',
    };
    await runCommand(checkout, settings, ['migrate']);
    const platform = await openPlatform(createRuntime(readConfig(settings)));
    this.stops.push(() => platform.close());
    const storePids = [
      ...database.servers.map(({ pid }) => Number(pid)),
      ...this.storePids.filter((pid) => pid !== this.postgres.pid),
    ];
    return new Site({ stops: this.stops, storePids }, settings, platform, checkout);
  }

  async stop(): Promise<void> {
    for (const stop of this.stops.splice(0).toReversed()) await stop();
  }
}
