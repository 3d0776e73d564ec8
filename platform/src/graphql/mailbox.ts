import { Refusal } from '../errors/errors.ts';

const MOST_WAITING = 1000;
/** A notice that has waited this long for its listener is not sent. */
export const NOTICE_WAIT_MS = 15_000;

/** Ends a stream that would otherwise go on after a gap. Transports turn it into a close after which clients connect again. */
export const missedNotices = (): Refusal =>
  new Refusal('UNAVAILABLE', 'Notices were missed; subscribe again, and ask what is new', {
    missedNotices: true,
  });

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

  return(): Promise<IteratorResult<Item>> {
    this.close();
    return Promise.resolve({ done: true, value: undefined });
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

/** Null leaves the item out. */
type Step<From, To> = (item: From) => To | null | Promise<To | null>;
type OnEnd = (error?: unknown) => void;

class Mapped<Item> implements AsyncIterableIterator<Item> {
  #hasEnded = false;

  constructor(
    readonly source: AsyncIterator<unknown>,
    readonly steps: Step<never, unknown>[],
    readonly onEnd: OnEnd,
  ) {}

  async #end(error?: unknown): Promise<IteratorResult<Item>> {
    if (!this.#hasEnded) {
      this.#hasEnded = true;
      this.onEnd(error);
      await this.source.return?.();
    }
    return { done: true, value: undefined };
  }

  async next(): Promise<IteratorResult<Item>> {
    try {
      for (let taken = await this.source.next(); !taken.done; taken = await this.source.next()) {
        let value: unknown = taken.value;
        for (const step of this.steps) {
          value = step(value as never);
          if (value instanceof Promise) value = await value;
          if (value === null) break;
        }
        if (value !== null) return { done: false, value: value as Item };
      }
    } catch (error) {
      await this.#end(error);
      throw error;
    }
    return this.#end();
  }

  return(): Promise<IteratorResult<Item>> {
    return this.#end();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

/**
 * Maps a stream and leaves out the nulls. Unlike a generator, it passes `return` on at once, even while it waits
 * for an item, so a subscription ends with its socket. The result takes the place of `source`, which nobody may use again.
 */
export function filterMap<From, To>(
  source: AsyncIterator<From>,
  map: Step<From, To>,
  onEnd: OnEnd = () => {},
): AsyncIterableIterator<To> {
  if (!(source instanceof Mapped)) return new Mapped(source, [map], onEnd);
  // All the steps share one loop. Each further loop would leave promises waiting, which are dear to the garbage collector.
  return new Mapped(source.source, [...source.steps, map], (error) => {
    onEnd(error);
    source.onEnd(error);
  });
}
