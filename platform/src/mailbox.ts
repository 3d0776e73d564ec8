/** A stream of notices for one reader. When the reader falls behind, the oldest are dropped. */
export class Mailbox<Item> implements AsyncIterableIterator<Item> {
  readonly #items: Item[] = [];
  #wake?: () => void;
  #closed = false;
  #error?: Error;

  constructor(
    private readonly capacity: number,
    private readonly onClose: () => void,
  ) {}

  put(item: Item): void {
    if (this.#items.push(item) > this.capacity) this.#items.shift();
    this.#wake?.();
  }

  close(error?: Error): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#error = error;
    this.#wake?.();
    this.onClose();
  }

  async next(): Promise<IteratorResult<Item>> {
    while (!this.#closed) {
      if (this.#items.length > 0) return { done: false, value: this.#items.shift() as Item };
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

/**
 * Maps a stream and leaves out the nulls. Unlike a generator, it passes `return` on at once, even while it waits
 * for an item, so a subscription ends with its socket.
 */
export function filterMap<From, To>(
  source: AsyncIterator<From>,
  map: (item: From) => Promise<To | null>,
  onEnd: () => void = () => {},
): AsyncIterableIterator<To> {
  let ended = false;
  const end = async (): Promise<IteratorResult<To>> => {
    if (!ended) {
      ended = true;
      onEnd();
      await source.return?.();
    }
    return { done: true, value: undefined };
  };
  return {
    async next() {
      try {
        for (let step = await source.next(); !step.done; step = await source.next()) {
          const value = await map(step.value);
          if (value !== null) return { done: false, value };
        }
      } catch (error) {
        await end();
        throw error;
      }
      return end();
    },
    return: end,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
