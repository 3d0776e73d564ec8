// The work of `fanline/testing`, which runs in the thread that `test-thread.ts` starts.
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parentPort } from 'node:worker_threads';
import { messageOf, migrate, required, signToken, UsageError, type Config } from '@fanline/platform';
import { readConfig, SETTING_NAMES } from '../config.ts';
import { MIGRATIONS } from '../files.ts';
import { drain } from './drain.ts';
import { prepareFanline } from './fanline-process.ts';
import { freePort, type ServerProcess } from './server-process.ts';
import { LOCAL_SERVERS } from './servers.ts';

type Settings = Record<string, string>;

const secret = (): string => randomBytes(24).toString('hex');

const root = await mkdtemp(join(tmpdir(), 'fanline-testing-'));
const servers: ServerProcess[] = [];
let config: Config;
let fanline: ServerProcess;

const endpoint = (): string => `${fanline.spec.url}/graphql`;

async function start(
  given: Settings,
): Promise<{ url: string; serviceKey: string; logFile: string; settings: Settings }> {
  const unknown = Object.keys(given).find((name) => !SETTING_NAMES.includes(name));
  if (unknown) throw new UsageError(`${unknown} is not one of Fanline's settings`);
  const settings: Settings = {
    JWT_SECRET: secret(),
    SERVICE_KEY: secret(),
    JWT_LEEWAY_SECONDS: '0',
    RATE_LIMITS: 'off',
    CORS_ORIGINS: '*',
    ...given,
    // The port is chosen here even for 0, so that it is the same after `whileDown`.
    PORT: given.PORT && given.PORT !== '0' ? given.PORT : String(await freePort()),
  };
  // A wrong value is refused before any server starts.
  const [serviceKey] = required(readConfig(settings), 'SERVICE_KEY');

  for (const [setting, prepare] of Object.entries(LOCAL_SERVERS)) {
    if (settings[setting]) continue;
    const server = await prepare({ root, password: secret(), say: console.error });
    servers.push(await server.start());
    settings[setting] = server.spec.url;
  }
  config = readConfig(settings);
  await migrate(config, MIGRATIONS, () => {}, { finish: true });
  fanline = await prepareFanline(root, settings).start();
  servers.push(fanline);
  return { url: endpoint(), serviceKey, logFile: `${fanline.spec.folder}.log`, settings };
}

async function request({
  subject,
  ...body
}: {
  subject: string | null;
  query: string;
  variables?: object;
}): Promise<unknown> {
  const token = subject === null ? null : await signToken(config, subject);
  const response = await fetch(endpoint(), {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify(body),
  });
  const { data, errors: [error] = [] } = (await response.json()) as {
    data: unknown;
    errors?: { message: string; extensions?: object }[];
  };
  if (error) throw Object.assign(new Error(error.message), error.extensions);
  return data;
}

const COMMANDS = {
  start,
  request,
  token: ({ subject, staff, seconds }: { subject: string; staff?: boolean; seconds?: number }) =>
    signToken(config, subject, { admin: staff, seconds }),
  drain: ({ timeoutMs }: { timeoutMs: number }) => drain(config, timeoutMs),
  stopServing: () => fanline.stop(),
  serveAgain: () => fanline.start().then(() => {}),
  async stop(): Promise<void> {
    for (const server of servers.toReversed()) await server.stop();
    await rm(root, { recursive: true, force: true });
  },
};

export type TestCommands = typeof COMMANDS;

async function answer(text: string): Promise<void> {
  const { id, name, input } = JSON.parse(text) as { id: number; name: keyof TestCommands; input: never };
  try {
    parentPort?.postMessage(JSON.stringify({ id, value: await COMMANDS[name](input) }));
  } catch (error) {
    parentPort?.postMessage(
      JSON.stringify({ id, error: { ...(error as object), message: messageOf(error) } }),
    );
  }
}

parentPort?.on('message', (text: string) => void answer(text));
