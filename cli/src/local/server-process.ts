import { spawn, type ChildProcess } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { pause, UsageError } from '@fanline/platform';

const START_MS = 120_000;

// A port is still free between being chosen and being used, so it must not be chosen again.
const givenPorts = new Set<number>();

/** Below the range that the system hands to outgoing connections, so that the port stays free across a restart. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    if (givenPorts.has(port)) continue;
    givenPorts.add(port);
    const probe = createServer().listen(port, '127.0.0.1');
    if (await once(probe, 'listening').catch(() => false)) {
      await once(probe.close(), 'close');
      return port;
    }
  }
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

export interface ServerSpec {
  name: string;
  url: string;
  folder: string;
  command: string;
  args: string[];
  env: Record<string, string>;
  isReady(): Promise<boolean>;
}

/** A private server on loopback, which never outlives this process. */
export class ServerProcess {
  #child?: ChildProcess;
  #exited: Promise<unknown> = Promise.resolve();

  constructor(readonly spec: ServerSpec) {}

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(...moreArgs: string[]): Promise<this> {
    const { name, folder, command, args, env } = this.spec;
    const logPath = `${folder}.log`;
    const log = openSync(logPath, 'w');
    // In a process group of its own, Ctrl-C does not reach it before Fanline has drained.
    const child = spawn(command, [...args, ...moreArgs], {
      env: { ...process.env, ...env },
      stdio: ['ignore', log, log],
      detached: true,
    });
    closeSync(log);
    await once(child, 'spawn');
    // The pipe closes however this process ends, SIGKILL included, and the shell then stops the server.
    const guard = spawn(
      '/bin/sh',
      ['-c', 'read ended || { kill -INT $0; kill -CONT $0; }', String(child.pid)],
      { stdio: ['pipe', 'ignore', 'ignore'], detached: true },
    );
    guard.stdin.on('error', () => {});
    this.#child = child;
    this.#exited = Promise.all([once(child, 'exit').then(() => guard.stdin.end('\n')), once(guard, 'exit')]);

    for (const deadline = performance.now() + START_MS; !(await this.spec.isReady()); await pause(25)) {
      if (child.exitCode === null && child.signalCode === null && performance.now() < deadline) continue;
      await this.stop('SIGKILL');
      const lines = readFileSync(logPath, 'utf8').trim().split('\n');
      throw new UsageError(
        `${name} did not start: ${lines.findLast((line) => /FATAL|FTL|rror/.test(line)) ?? lines.at(-1)} (see ${logPath})`,
      );
    }
    return this;
  }

  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  /** All three servers take SIGINT as a request to stop now and cleanly. */
  async stop(signal: NodeJS.Signals = 'SIGINT'): Promise<void> {
    this.signal(signal);
    this.signal('SIGCONT');
    await this.#exited;
  }
}
