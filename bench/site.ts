import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pause, signToken, withConnection } from '@fanline/platform';
import type { Config, Environment, Platform } from '@fanline/platform';
import { execa, type Options, type ResultPromise } from 'execa';
import { freePort, isListening } from '../cli/src/local/server-process.ts';
import { ROLES } from '../cli/src/service/roles.ts';
import { importRows } from '../cli/src/transfer/import.ts';
import type { Rows } from '../cli/src/transfer/input.ts';

export interface Server {
  port: number;
  /** Its own process first, then the stores'. */
  pids: number[];
  stop(): Promise<void>;
}

const commandOf = (checkout = '.'): string => join(checkout, 'cli/bin/fanline.js');

/** Runs the `fanline` of another checkout, or else of this one. */
export const runCommand = (
  checkout: string | undefined,
  env: Environment,
  args: string[],
  options: Options = {},
): ResultPromise => execa(process.execPath, [commandOf(checkout), ...args], { ...options, env });

/** One database with its key prefix, and the servers on it. */
export class Site {
  constructor(
    private readonly rig: { stops: (() => Promise<unknown>)[]; storePids: number[] },
    readonly settings: Environment,
    readonly platform: Platform,
    /** Set if another checkout serves this site. */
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

  /** One process with all roles. */
  fanline(settings?: Environment): Promise<Server> {
    return this.#launch([commandOf(this.checkout), 'serve'], settings);
  }

  /** A further process for reads, which leaves the background work to the first. */
  withoutWorker(settings?: Environment): Promise<Server> {
    const roles = ROLES.filter((role) => role !== 'worker');
    return this.#launch([commandOf(this.checkout), 'serve', ...roles], settings);
  }

  baseline(program: 'stock' | 'tuned', ...args: string[]): Promise<Server> {
    return this.#launch([`bench/dist/${program}.js`, ...args]);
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

  /** Another checkout has tables of its own, so the rows go through its own command. */
  async import(rows: Record<string, Rows>): Promise<void> {
    if (!this.checkout) await importRows(this.config, rows);
    for (const [kind, some] of this.checkout ? Object.entries(rows) : []) {
      const input = Array.from(some, (row) => `${JSON.stringify(row)}\n`).join('');
      await runCommand(this.checkout, this.settings, ['import', kind, '-'], { input });
    }
  }

  async drain(): Promise<void> {
    while (await this.platform.db.prisma.outbox.findFirst({ select: { id: true } })) await pause(20);
  }
}
