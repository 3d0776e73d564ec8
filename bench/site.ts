import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pause, signToken, withConnection } from '@fanline/platform';
import type { Config, Environment, Platform } from '@fanline/platform';
import { freePort, isListening } from '../cli/src/local/server-process.ts';
import { ROLES } from '../cli/src/service/roles.ts';

export interface Server {
  port: number;
  /** Its own process first, then the stores'. */
  pids: number[];
  stop(): Promise<void>;
}

/** One database with its key prefix, and the servers on it. */
export class Site {
  constructor(
    private readonly rig: { stops: (() => Promise<unknown>)[]; storePids: number[] },
    readonly settings: Environment,
    readonly platform: Platform,
    /** The checkout of release 1, if that release serves this site. */
    readonly checkout?: string,
  ) {}

  get config(): Config {
    return this.platform.config;
  }

  async #launch(args: string[], settings: Environment = {}): Promise<Server> {
    const port = await freePort();
    const child = spawn(process.execPath, args, {
      env: { ...this.settings, ...settings, NODE_ENV: 'production', PORT: String(port) },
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

  get #command(): string {
    return join(this.checkout ?? '.', 'cli/bin/fanline.js');
  }

  /** One process with all roles. */
  fanline(): Promise<Server> {
    return this.#launch([this.#command, 'serve']);
  }

  /** A further process for reads, which leaves the background work to the first. */
  withoutWorker(settings?: Environment): Promise<Server> {
    return this.#launch([this.#command, 'serve', ...ROLES.filter((role) => role !== 'worker')], settings);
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

  /** Call this after an import: it may leave events that release 1 does not know, and would never finish. */
  async dropUnknownEvents(): Promise<void> {
    if (this.checkout)
      await this.sql(
        `DELETE FROM outbox WHERE lane NOT IN ('graph', 'posts', 'large') OR subscriber IS NOT NULL`,
      );
  }

  async drain(): Promise<void> {
    while (await this.platform.db.prisma.outbox.findFirst({ select: { id: true } })) await pause(20);
  }
}
