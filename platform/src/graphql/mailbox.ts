import { Refusal } from '../errors/errors.ts';
import { isOutage } from '../errors/outage.ts';

const MOST_WAITING = 1000;
/** A notice that has waited this long for its listener is not sent. */
export const NOTICE_WAIT_MS = 15_000;

/** Ends a stream that would otherwise go on after a gap. Transports turn it into a close after which clients connect again. */
export const missedNotices = (): Refusal =>
  new Refusal('UNAVAILABLE', 'Notices were missed; subscribe again, and ask what is new', {
    missedNotices: true,
  });

/** For the failure of a notice's own read. */
export function orMissedNotices(error: unknown): never {
  throw isOutage(error) ? missedNotices() : error;
}

export const isMissedNotices = (error: unknown): boolean =>
  error instanceof Refusal && error.extensions.missedNotices === true;

/** A stream of notices for one listener. It ends with `missedNotices` if the listener falls behind. */
export class Mailbox<Item> implements AsyncIterableIterator<Item> {
  readonly #waiting: { item: Item; putAt: number }[] = [];
  #wake?: () => void;
  #closed = false;
  #error?: Error;

  constructor(private readonly onClose: () => void) {}

  #closeIfBehind(now: number): void {
    const [oldest] = this.#waiting;
    if (this.#waiting.length > MOST_WAITING || (oldest && now - oldest.putAt > NOTICE_WAIT_MS))
      this.close(missedNotices());
  }

  put(item: Item): void {
    if (this.#closed) return;
    const putAt = performance.now();
    this.#waiting.push({ item, putAt });
    this.#closeIfBehind(putAt);
    this.#wake?.();
  }

  close(error?: Error): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#error = error;
    this.#waiting.length = 0;
    this.#wake?.();
    this.onClose();
  }

  async next(): Promise<IteratorResult<Item>> {
    this.#closeIfBehind(performance.now());
    while (!this.#closed) {
      const next = this.#waiting.shift();
      if (next) return { done: false, value: next.item };
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    if (this.#error) throw this.#error;
    return { done: true, value: undefined };
  }

  /** Up to `most` of the items that wait behind the one that `next` has just given. */
  takeWaiting(most: number): Item[] {
    return this.#waiting.splice(0, most).map(({ item }) => item);
  }

  return(): Promise<IteratorResult<Item>> {
    this.close();
    return Promise.resolve({ done: true, value: undefined });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
