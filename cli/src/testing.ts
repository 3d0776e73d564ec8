// `fanline/testing`. Its declarations are shipped alone, so the exported types must not name an imported one.
import { startThread } from './local/test-thread.ts';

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

/** Starts an empty Fanline with its own Postgres, Redis and NATS. None of them outlives this process. */
export async function startFanline({ settings = {} }: TestOptions = {}): Promise<TestFanline> {
  const { call, end } = startThread();
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> => (stopping ??= call('stop').finally(end));
  const started = await call('start', settings).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const request = <Data>(subject: string | null, query: string, variables?: object): Promise<Data> =>
    call('request', { subject, query, variables }) as Promise<Data>;
  return {
    ...started,
    token: (subject, options) => call('token', { subject, ...options }),
    request,
    async createAccount(handle, profile) {
      type Created = { createAccount: { user: { id: string } } };
      const created = await request<Created>(handle, CREATE_ACCOUNT, { input: { handle, ...profile } });
      return created.createAccount.user.id;
    },
    drain: ({ timeoutMs = 60_000 } = {}) => call('drain', { timeoutMs }),
    async whileDown(work) {
      await call('stopServing');
      try {
        await work();
      } finally {
        if (!stopping) await call('serveAgain');
      }
    },
    stop,
  };
}
