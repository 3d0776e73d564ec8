import { once } from 'node:events';
import {
  AckPolicy,
  connect,
  DebugEvents,
  nanos,
  RetentionPolicy,
  type ConnectionOptions,
  type NatsConnection,
} from 'nats';
import { required } from '../config.ts';
import { Outage } from '../outage.ts';
import { pause } from '../pause.ts';
import type { Runtime } from '../telemetry.ts';

const ANSWER_MS = 2000;
const RETRY_MS = 200;
const BATCH = 100;

function connectionOptions(addresses: string[]): ConnectionOptions {
  const urls = addresses.map((address) => new URL(address));
  // The client reads neither credentials nor the scheme from an address.
  const user = decodeURIComponent(urls[0]?.username ?? '');
  const pass = decodeURIComponent(urls[0]?.password ?? '');
  return {
    servers: urls.map((url) => url.host),
    ...(pass ? { user, pass } : user ? { token: user } : {}),
    ...(urls[0]?.protocol === 'tls:' ? { tls: {} } : {}),
    name: 'fanline',
    // One loop below handles the first connection, a lost one and a refused one alike, and buffers nothing.
    reconnect: false,
    timeout: ANSWER_MS,
    pingInterval: ANSWER_MS,
    noAsyncTraces: true,
  };
}

const atMost = (ms: number, work?: Promise<unknown>): Promise<unknown> =>
  Promise.race([work, once(AbortSignal.timeout(ms), 'abort')]);

/** The client closes a silent connection only once its last write has gone out, which it may never do. */
async function goneSilent(connection: NatsConnection): Promise<void> {
  for await (const { type } of connection.status()) if (type === DebugEvents.StaleConnection) return;
}

/** Work queues on JetStream and broadcasts on core NATS. The only module that knows the client library. */
export class Bus {
  #connection?: NatsConnection;
  readonly #listeners = new Map<string, (message: string) => void>();
  readonly #closing = new AbortController();
  readonly #stream: string;
  readonly #running: Promise<void>;
  /** Settles after the first attempt to connect, whatever its result. */
  readonly attempted: Promise<void>;

  constructor(private readonly runtime: Runtime) {
    this.#stream = runtime.config.STORE_PREFIX;
    const options = connectionOptions(required(runtime.config, 'NATS_URL'));
    let onAttempt!: () => void;
    this.attempted = new Promise((resolve) => (onAttempt = resolve));
    this.#running = this.#stayConnected(options, onAttempt);
  }

  async #stayConnected(options: ConnectionOptions, onAttempt: () => void): Promise<void> {
    const { signal } = this.#closing;
    let reported = false;
    while (!signal.aborted) {
      try {
        const connection = await connect(options);
        if (signal.aborted) return await connection.close();
        this.#connection = connection;
        reported = false;
        for (const topic of this.#listeners.keys()) this.#subscribe(connection, topic);
        onAttempt();
        await Promise.race([connection.closed(), goneSilent(connection)]);
      } catch (err) {
        if (!reported) this.runtime.log.warn({ err }, 'NATS is unreachable');
        reported = true;
        onAttempt();
      }
      this.#connection = undefined;
      await pause(RETRY_MS, signal);
    }
  }

  get isConnected(): boolean {
    return this.#connection?.isClosed() === false;
  }

  #connected(): NatsConnection {
    if (!this.#connection || !this.isConnected) throw new Outage('NATS is unreachable');
    return this.#connection;
  }

  /** JetStream drops a second message with the same id for two minutes. */
  async enqueue(queue: string, id: string, message: string): Promise<void> {
    const subject = `${this.#stream}.work.${queue}`;
    await this.#connected().jetstream().publish(subject, message, { msgID: id, timeout: ANSWER_MS });
  }

  /** Creates the stream and the queue's consumer if they are missing, and says how many messages wait. */
  async declare(queue: string): Promise<number> {
    const manager = await this.#connected().jetstreamManager({ checkAPI: false, timeout: ANSWER_MS });
    const create = async () => {
      await manager.streams.info(this.#stream).catch(() =>
        manager.streams.add({
          name: this.#stream,
          subjects: [`${this.#stream}.work.*`],
          retention: RetentionPolicy.Workqueue,
          num_replicas: this.runtime.config.NATS_REPLICAS,
          max_age: nanos(3_600_000),
        }),
      );
      return manager.consumers.add(this.#stream, {
        durable_name: queue,
        filter_subject: `${this.#stream}.work.${queue}`,
        ack_policy: AckPolicy.Explicit,
        max_ack_pending: -1,
      });
    };
    return (await manager.consumers.info(this.#stream, queue).catch(create)).num_pending;
  }

  /** Hands over whatever has arrived, one batch at a time, and acknowledges it when `work` ends. */
  async consume(
    queue: string,
    signal: AbortSignal,
    work: (messages: string[]) => Promise<void>,
  ): Promise<void> {
    while (!signal.aborted) {
      try {
        await this.declare(queue);
        await this.#fetch(queue, signal, work);
      } catch (err) {
        this.runtime.log.debug({ err, queue }, 'could not fetch work');
        await pause(RETRY_MS, signal);
      }
    }
  }

  // A fetch ends by itself, so a wiped stream is noticed and declared again; an endless consume would wait for ever.
  async #fetch(
    queue: string,
    signal: AbortSignal,
    work: (messages: string[]) => Promise<void>,
  ): Promise<void> {
    const connection = this.#connected();
    const consumer = await connection.jetstream({ timeout: ANSWER_MS }).consumers.get(this.#stream, queue);
    for (let received = BATCH; received > 0 && !signal.aborted;) {
      const messages = await consumer.fetch({ max_messages: BATCH, expires: 2000 });
      const stop = (): void => messages.stop();
      signal.addEventListener('abort', stop);
      const arrived: { string(): string; ack(): void }[] = [];
      let working = Promise.resolve();
      const workOff = async (): Promise<void> => {
        const batch = arrived.splice(0);
        if (batch.length === 0) return;
        await work(batch.map((message) => message.string()));
        if (!connection.isClosed()) for (const message of batch) message.ack();
      };
      received = 0;
      try {
        for await (const message of messages) {
          received++;
          // The pause lets the messages of one network read join one batch.
          if (arrived.push(message) === 1)
            working = working.then(() => new Promise(setImmediate)).then(workOff);
        }
      } finally {
        signal.removeEventListener('abort', stop);
        await working;
      }
    }
  }

  /** Best effort: a process that is not connected neither sends nor hears. */
  broadcast(topic: string, message: string): void {
    if (this.isConnected) this.#connected().publish(`${this.#stream}.${topic}`, message);
  }

  listen(topic: string, listener: (message: string) => void): void {
    this.#listeners.set(topic, listener);
    if (this.isConnected) this.#subscribe(this.#connected(), topic);
  }

  #subscribe(connection: NatsConnection, topic: string): void {
    connection.subscribe(`${this.#stream}.${topic}`, {
      callback: (error, message) => {
        if (!error) this.#listeners.get(topic)?.(message.string());
      },
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    const flushed = this.#connection?.flush().catch(() => {});
    await atMost(RETRY_MS, flushed);
    await atMost(ANSWER_MS, Promise.all([this.#connection?.close(), this.#running]));
  }
}
