// `fanline/testing`. Its declarations are shipped alone, so the exported types must not name an imported one.
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrate, readConfig, SETTING_NAMES, signToken, UsageError } from '@fanline/platform';
import { MIGRATIONS } from './files.ts';
import { drain } from './local/drain.ts';
import { prepareFanline } from './local/fanline-process.ts';
import { freePort, type ServerProcess } from './local/server-process.ts';
import { LOCAL_SERVERS } from './local/servers.ts';

export interface TestOptions {
  /** Any of Fanline's settings. Those in the environment are ignored, so an app's own DATABASE_URL is safe. */
  settings?: Record<string, string>;
}

export interface TestFanline {
  /** The GraphQL endpoint. */
  url: string;
  serviceKey: string;
  /** Where its log is, until `stop`. */
  logFile: string;
  /** All that it runs with. As the environment of a command such as `fanline import`, they lead to this Fanline. */
  settings: Record<string, string>;
  /** A token for any subject. It lasts a day unless `seconds` is given. */
  token(subject: string, options?: { staff?: boolean; seconds?: number }): Promise<string>;
  /** Runs an operation as the subject, or signed out with null. It throws the first error, with its `code`. */
  request<Data = unknown>(subject: string | null, query: string, variables?: object): Promise<Data>;
  /** Makes an account whose subject is the handle, and gives its id. */
  createAccount(handle: string, profile?: Record<string, unknown>): Promise<string>;
  /** Waits until feeds, counts, inboxes and the event log hold all that has been written. */
  drain(options?: { timeoutMs?: number }): Promise<void>;
  /** Stops serving during the work, and then serves the same data at the same address. */
  whileDown(work: () => unknown): Promise<void>;
  /** Stops the servers and deletes their data. */
  stop(): Promise<void>;
}

const CREATE_ACCOUNT =
  'mutation ($input: CreateAccountInput!) { createAccount(input: $input) { user { id } } }';

const secret = (): string => randomBytes(24).toString('hex');

async function send<Data>(
  url: string,
  token: string | null,
  query: string,
  variables?: object,
): Promise<Data> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors: [error] = [] } = (await response.json()) as {
    data: Data;
    errors?: { message: string; extensions?: object }[];
  };
  if (error) throw Object.assign(new Error(error.message), error.extensions);
  return data;
}

/** Starts an empty Fanline with its own Postgres, Redis and NATS. None of them outlives this process. */
export async function startFanline({ settings: given = {} }: TestOptions = {}): Promise<TestFanline> {
  const unknown = Object.keys(given).find((name) => !SETTING_NAMES.includes(name));
  if (unknown) throw new UsageError(`${unknown} is not one of Fanline's settings`);
  const serviceKey = given.SERVICE_KEY ?? secret();
  const settings: Record<string, string> = {
    JWT_SECRET: secret(),
    SERVICE_KEY: serviceKey,
    JWT_LEEWAY_SECONDS: '0',
    RATE_LIMITS: 'off',
    CORS_ORIGINS: '*',
    ...given,
    // The port is chosen here even for 0, so that it is the same after `whileDown`.
    PORT: given.PORT && given.PORT !== '0' ? given.PORT : String(await freePort()),
  };
  // A wrong value is refused before any server starts.
  readConfig(settings);

  const root = await mkdtemp(join(tmpdir(), 'fanline-testing-'));
  const servers: ServerProcess[] = [];
  const stop = async (): Promise<void> => {
    for (const server of servers.splice(0).toReversed()) await server.stop();
    await rm(root, { recursive: true, force: true });
  };
  try {
    for (const [setting, prepare] of Object.entries(LOCAL_SERVERS)) {
      if (settings[setting]) continue;
      const server = await prepare({ root, password: secret(), say: console.error });
      servers.push(await server.start());
      settings[setting] = server.spec.url;
    }
    const config = readConfig(settings);
    await migrate(config, MIGRATIONS, () => {}, { finish: true });
    const fanline = await prepareFanline(root, settings).start();
    servers.push(fanline);

    const url = `${fanline.spec.url}/graphql`;
    const token: TestFanline['token'] = (subject, { staff, seconds } = {}) =>
      signToken(config, subject, { admin: staff, seconds });
    const request: TestFanline['request'] = async (subject, query, variables) =>
      send(url, subject === null ? null : await token(subject), query, variables);
    return {
      url,
      serviceKey,
      logFile: `${fanline.spec.folder}.log`,
      settings,
      token,
      request,
      async createAccount(handle, profile) {
        type Created = { createAccount: { user: { id: string } } };
        const created = await request<Created>(handle, CREATE_ACCOUNT, { input: { handle, ...profile } });
        return created.createAccount.user.id;
      },
      drain: ({ timeoutMs = 60_000 } = {}) => drain(config, timeoutMs),
      async whileDown(work) {
        await fanline.stop();
        try {
          await work();
        } finally {
          if (servers.includes(fanline)) await fanline.start();
        }
      },
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
