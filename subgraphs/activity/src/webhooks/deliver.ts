// Each worker keeps up to WEBHOOK_CONCURRENCY requests in flight to each receiver. No request waits for another, so a
// slow event holds only its own place, and all that waits is in Postgres.
import { backgroundContext, pause, type Platform } from '@fanline/platform';
import { toWholeEvent, type WholeEvent } from '../log/present.ts';
import { claim, claimProbe, register, type Delivery } from './claim.ts';
import { webhookMetrics } from './metrics.ts';
import { GONE, receiversOf, WHY_STOPPED, type Receiver } from './receivers.ts';
import { record, type Attempt } from './record.ts';
import { sendInSpan } from './trace.ts';

/** The answers of this long share one write, and the events that replace them one read. */
const BUSY_TICK_MS = 25;
const IDLE_TICK_MS = 250;
/** After a quiet spell the receiver may be down, so a sender starts with this many places and gains one for each acceptance. */
const FIRST_PLACES = 8;
/** A request that takes this long adds a place too, so that a few events which hang do not fill them all. */
const SLOW_MS = 500;
/** A turn of a busy event loop is long, so with one request in each, a sender would fall behind. */
const SENDS_IN_A_TURN = 8;

class Sender {
  readonly #inFlight = new Map<Delivery, Promise<void>>();
  readonly #answered: Attempt[] = [];
  #places = FIRST_PLACES;
  #isDown = false;
  #probes = 0;
  /** Requests are numbered as they are sent. */
  #sent = 0;
  #lastAccepted = 0;

  constructor(
    private readonly platform: Platform,
    private readonly receiver: Receiver,
  ) {}

  async #send(delivery: Delivery, event: WholeEvent): Promise<void> {
    const number = ++this.#sent;
    const slow = setTimeout(() => this.#places++, SLOW_MS);
    const answer = await sendInSpan(this.platform, this.receiver, event, delivery.traceparent);
    clearTimeout(slow);
    const result = answer.error === null ? 'accepted' : 'failed';
    webhookMetrics(this.platform).requests.inc({ receiver: this.receiver.name, result });
    if (answer.error === null) {
      this.#lastAccepted = Math.max(this.#lastAccepted, number);
      this.#places++;
    }
    this.#inFlight.delete(delivery);
    const { position, failures } = delivery;
    this.#answered.push({ position, failures, isOvertaken: number < this.#lastAccepted, ...answer });
  }

  /** An event whose post or item cannot be read is left until its row is due again, and fails none of the others. */
  async #sendAll(deliveries: Delivery[]): Promise<void> {
    const context = backgroundContext(this.platform, 'webhooks');
    const reads = await Promise.allSettled(deliveries.map((delivery) => toWholeEvent(context, delivery)));
    for (const [at, delivery] of deliveries.entries()) {
      const read = reads[at];
      if (read?.status === 'fulfilled') this.#inFlight.set(delivery, this.#send(delivery, read.value));
      // The process may serve requests too, and those run in between.
      if ((at + 1) % SENDS_IN_A_TURN === 0) await new Promise(setImmediate);
    }
    for (const read of reads) if (read.status === 'rejected') throw read.reason;
  }

  async #record(): Promise<void> {
    const attempts = [...this.#answered];
    if (attempts.length === 0) return;
    const isDown = await record(this.platform, this.receiver, attempts);
    this.#answered.splice(0, attempts.length);
    const facts = { receiver: this.receiver.name, cause: attempts.at(-1)?.error ?? undefined };
    if (attempts.some(({ status }) => status === GONE))
      this.platform.log.error(
        { receiver: this.receiver.name, cause: WHY_STOPPED },
        'a webhook receiver is stopped',
      );
    if (isDown !== this.#isDown)
      this.platform.log.warn(facts, `a webhook receiver is ${isDown ? 'down' : 'up again'}`);
    this.#isDown = isDown;
  }

  /** True if it has sent something. Retries get half of the places, so that events which always hang leave the rest free. */
  async #sendMore(): Promise<boolean> {
    const places = Math.min(this.#places, this.platform.config.WEBHOOK_CONCURRENCY);
    const room = places - this.#inFlight.size - this.#answered.length;
    if (room <= 0) return true;
    const retries = Math.max(
      0,
      (places >> 1) - [...this.#inFlight.keys()].filter(({ failures }) => failures).length,
    );
    const claimed = await claim(this.platform, this.receiver, { room, retries });
    const probes = claimed.length > 0 ? [] : await claimProbe(this.platform, this.receiver, this.#probes);
    this.#probes += probes.length;
    if (claimed.length + this.#inFlight.size === 0) this.#places = FIRST_PLACES;
    await this.#sendAll([...claimed, ...probes]);
    return claimed.length > 0;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { platform, receiver } = this;
    const startedAt = performance.now();
    const warn = (err: unknown): void =>
      platform.log.warn({ err, receiver: receiver.name }, 'webhooks wait for Postgres');
    for (let isRegistered = false; !signal.aborted;) {
      try {
        if (!isRegistered) await register(platform, receiver, performance.now() - startedAt + IDLE_TICK_MS);
        isRegistered = true;
        await this.#record();
        await pause((await this.#sendMore()) ? BUSY_TICK_MS : IDLE_TICK_MS, signal);
      } catch (err) {
        warn(err);
        await pause(4 * IDLE_TICK_MS, signal);
      }
    }
    await Promise.all(this.#inFlight.values());
    await this.#record().catch(warn);
  }
}

export function deliverWebhooks(platform: Platform, signal: AbortSignal): Promise<unknown> {
  webhookMetrics(platform);
  return Promise.all(
    receiversOf(platform.config).map((receiver) => new Sender(platform, receiver).run(signal)),
  );
}
