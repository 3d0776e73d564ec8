import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  createRuntime,
  migrate,
  openPlatform,
  pause,
  readConfig,
  signToken,
  withConnection,
} from '@fanline/platform';
import type { Config, Environment, Platform } from '@fanline/platform';
import { freePort, isListening } from '../cli/src/local/server-process.ts';
import { LOCAL_SERVERS } from '../cli/src/local/servers.ts';

export const THRESHOLD = 5000;

// Every contender gets the same Postgres, with room for the data in its own cache.
const POSTGRES_FLAGS = ['-c', 'shared_buffers=2GB', '-c', 'max_connections=300'];

export interface Server {
  port: number;
  /** Its own process first, then the stores'. */
  pids: number[];
  stop(): Promise<void>;
}

/** One database with its key prefix, and the servers on it. */
export class Site {
  constructor(
    private readonly rig: Rig,
    readonly settings: Environment,
    readonly platform: Platform,
  ) {}

  get config(): Config {
    return this.platform.config;
  }

  async #launch(args: string[]): Promise<Server> {
    const port = await freePort();
    const child = spawn(process.execPath, args, {
      env: { ...this.settings, NODE_ENV: 'production', PORT: String(port) },
      stdio: 'inherit',
    });
    const exited = once(child, 'exit');
    const stop = async (): Promise<void> => {
      child.kill('SIGKILL');
      await exited;
    };
    this.rig.stops.push(stop);
    while (!(await isListening(port))) {
      if (child.exitCode !== null) throw new Error(`${args.join(' ')} did not start`);
      await pause(50);
    }
    return { port, pids: [Number(child.pid), ...this.rig.storePids], stop };
  }

  fanline(...roles: string[]): Promise<Server> {
    return this.#launch(['cli/bin/fanline.js', 'serve', ...roles]);
  }

  baseline(...args: string[]): Promise<Server> {
    return this.#launch(['bench/dist/baseline.js', ...args]);
  }

  tokens(subjects: (string | number)[]): Promise<string[]> {
    return Promise.all(subjects.map((subject) => signToken(this.config, String(subject))));
  }

  async sql<Row extends object>(text: string): Promise<Row[]> {
    return (await withConnection(this.config, (client) => client.query<Row>(text))).rows;
  }

  async idOf(subject: string | number): Promise<bigint> {
    return (await this.platform.db.prisma.userKey.findUniqueOrThrow({ where: { key: `s:${subject}` } }))
      .userId;
  }

  async drain(): Promise<void> {
    while (await this.platform.db.prisma.outbox.findFirst({ select: { id: true } })) await pause(20);
  }
}

/** Private stores on loopback, in a folder that is removed at the end. */
export class Rig {
  readonly stops: (() => Promise<unknown>)[] = [];
  readonly storePids: number[] = [];
  readonly #urls: Environment = {};
  root = '';

  async start(): Promise<void> {
    this.root = await mkdtemp(join(tmpdir(), 'fanline-bench-'));
    this.stops.push(() => rm(this.root, { recursive: true, force: true }));
    for (const [setting, prepare] of Object.entries(LOCAL_SERVERS)) {
      const server = await prepare({ root: this.root, password: 'bench', say: console.error });
      await server.start(...(setting === 'DATABASE_URL' ? POSTGRES_FLAGS : []));
      this.stops.push(() => server.stop(setting === 'DATABASE_URL' ? 'SIGQUIT' : 'SIGKILL'));
      this.storePids.push(Number(server.pid));
      this.#urls[setting] = server.spec.url;
    }
  }

  async site(name: string): Promise<Site> {
    await withConnection(readConfig(this.#urls), (client) => client.query(`CREATE DATABASE ${name}`));
    const settings = {
      ...this.#urls,
      DATABASE_URL: new URL(`/${name}`, this.#urls.DATABASE_URL).href,
      STORE_PREFIX: name,
      JWT_SECRET: 'a-benchmark-secret-of-32-characters',
      FANOUT_THRESHOLD: String(THRESHOLD),
      RATE_LIMITS: 'off',
      AUDIT_EVERY_SECONDS: '0',
      SUGGESTIONS_EVERY_SECONDS: '0',
      LOG_LEVEL: 'error',
    };
    await migrate(readConfig(settings), 'prisma/migrations');
    const platform = await openPlatform(createRuntime(readConfig(settings)));
    this.stops.push(() => platform.close());
    return new Site(this, settings, platform);
  }

  async stop(): Promise<void> {
    for (const stop of this.stops.splice(0).toReversed()) await stop();
  }
}
