import { once } from 'node:events';
import { AckPolicy, connect, DebugEvents, nanos, RetentionPolicy } from 'nats';
import type { ConnectionOptions, JetStreamManager, Msg, NatsConnection, NatsError } from 'nats';
import { messageOf } from '../errors/errors.ts';
import { Outage } from '../errors/outage.ts';
import { pause } from '../process/pause.ts';
import type { Runtime } from '../telemetry/runtime.ts';
import { ANSWER_MS, connectionOptions } from './nats-options.ts';

const RETRY_MS = 200;
/** A message can stand for many events, so a worker takes few ahead and leaves the rest to the others. */
const BATCH = 20;

// For an account that must give every stream a limit. It holds about half a million messages, and the relay sends
// again any that it drops.
const DEMANDED_MAX_BYTES = 64 * 2 ** 20;
const MAX_BYTES_REQUIRED = 10_113;

const atMost = (ms: number, work?: Promise<unknown>): Promise<unknown> =>
  Promise.race([work, once(AbortSignal.timeout(ms), 'abort')]);

/** The client closes a silent connection only once its last write has gone out, which it may never do. */
async function goneSilent(connection: NatsConnection): Promise<void> {
  for await (const { type } of connection.status()) if (type === DebugEvents.StaleConnection) return;
}

/** Work queues on JetStream and broadcasts on core NATS. */
export class Bus {
  #connection?: NatsConnection;
  /** Why the last attempt to connect failed. */
  #lostBy: unknown = 'the connection was lost';
  #refusalLoggedAt = -Infinity;
  readonly #listeners = new Map<string, (message: Msg) => void>();
  readonly #closing = new AbortController();
  readonly #stream: string;
  readonly #running: Promise<void>;
  /** Settles after the first attempt to connect, whatever its result. */
  readonly attempted: Promise<void>;

  constructor(private readonly runtime: Runtime) {
    this.#stream = runtime.config.STORE_PREFIX;
    const options = connectionOptions(runtime.config);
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
        this.#lostBy = err;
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
    if (!this.#connection || !this.isConnected)
      throw new Outage(`NATS is unreachable: ${messageOf(this.#lostBy)}`);
    return this.#connection;
  }

  /** JetStream drops a second message with the same id for two minutes. */
  async enqueue(queue: string, id: string, message: string): Promise<void> {
    const subject = `${this.#stream}.work.${queue}`;
    await this.#connected().jetstream().publish(subject, message, { msgID: id, timeout: ANSWER_MS });
  }

  #manager(): Promise<JetStreamManager> {
    return this.#connected().jetstreamManager({ checkAPI: false, timeout: ANSWER_MS });
  }

  /** Throws, with the cause and what to change, unless JetStream answers. */
  async requireJetStream(): Promise<void> {
    await (await this.#manager()).getAccountInfo().catch((error: NatsError) => {
      const isOff = error.code === '503' || /not enabled/.test(error.message);
      throw new Outage(
        isOff
          ? 'NATS has no JetStream; start the server with --jetstream, or turn it on for this account'
          : `JetStream does not answer: ${error.message}`,
      );
    });
  }

  /** A server that is connected but gives no work is logged once a minute. A lost connection is logged elsewhere. */
  #logRefusal(refusal: unknown): void {
    if (!this.isConnected || performance.now() < this.#refusalLoggedAt + 60_000) return;
    this.#refusalLoggedAt = performance.now();
    void this.requireJetStream()
      .then(
        () => refusal,
        (cause: unknown) => cause,
      )
      .then((err) => this.runtime.log.warn({ err }, 'NATS gives no work'));
  }

  #addStream(manager: JetStreamManager): Promise<unknown> {
    const { NATS_REPLICAS, NATS_MAX_BYTES } = this.runtime.config;
    const add = (maxBytes: number): Promise<unknown> =>
      manager.streams.add({
        name: this.#stream,
        subjects: [`${this.#stream}.work.*`],
        retention: RetentionPolicy.Workqueue,
        num_replicas: NATS_REPLICAS,
        max_age: nanos(3_600_000),
        max_bytes: maxBytes,
      });
    // A limit reserves that much of the server's storage, so there is none unless one is asked for.
    return add(NATS_MAX_BYTES ?? -1).catch((error: NatsError) => {
      if (error.api_error?.err_code !== MAX_BYTES_REQUIRED) throw error;
      return add(DEMANDED_MAX_BYTES);
    });
  }

  /** Creates the stream and the queue's consumer if they are missing, and says how many messages wait. */
  async declare(queue: string): Promise<number> {
    const manager = await this.#manager();
    const create = async () => {
      await manager.streams.info(this.#stream).catch(() => this.#addStream(manager));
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
        this.#logRefusal(err);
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
    this.#setListener(topic, (message) => listener(message.string()));
  }

  /** The answer of whichever process gives one first; none if no process does. It throws if NATS is down. */
  async ask(topic: string): Promise<string | undefined> {
    const asking = this.#connected().request(`${this.#stream}.${topic}`, '', { timeout: ANSWER_MS });
    return (await asking.catch(() => undefined))?.string();
  }

  answer(topic: string, give: () => string | undefined): void {
    this.#setListener(topic, (question) => {
      const answer = give();
      if (answer !== undefined) question.respond(answer);
    });
  }

  #setListener(topic: string, listener: (message: Msg) => void): void {
    if (this.isConnected && !this.#listeners.has(topic)) this.#subscribe(this.#connected(), topic);
    this.#listeners.set(topic, listener);
  }

  #subscribe(connection: NatsConnection, topic: string): void {
    connection.subscribe(`${this.#stream}.${topic}`, {
      callback: (error, message) => {
        if (!error) this.#listeners.get(topic)?.(message);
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
