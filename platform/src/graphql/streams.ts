// On its way from a mailbox to a socket, a notice passes several steps, such as the rules and the listener's query. They share
// one loop, since each further loop would leave promises waiting, and those are dear to the garbage collector.
import { Mailbox } from './mailbox.ts';

const MOST_IN_A_GROUP = 8;
/** An item that has waited longer for the rest of its group could show what has been revoked meanwhile. */
const MOST_WAIT_MS = 20;

/** Null leaves the item out. */
type Step<From, To> = (item: From) => To | null | Promise<To | null>;
type OnEnd = (error?: unknown) => void;

const DONE = { done: true, value: undefined } as const;

class Stream<Item> implements AsyncIterableIterator<Item> {
  #hasEnded = false;
  /** The items of a group that was too slow. They pass the steps again, one at a time. */
  #again: unknown[] = [];

  constructor(
    readonly source: AsyncIterator<unknown>,
    readonly steps: Step<never, unknown>[] = [],
    readonly onEnd: OnEnd = () => {},
    readonly mostAtOnce = 1,
  ) {}

  async #pass(item: unknown, group: { readyAt?: number }): Promise<Item | null> {
    let value = item;
    for (const step of this.steps) {
      value = step(value as never);
      if (value instanceof Promise) value = await value;
      if (value === null) return null;
    }
    group.readyAt ??= performance.now();
    return value as Item;
  }

  async nextGroup(most = this.mostAtOnce): Promise<IteratorResult<Item[]>> {
    const { source } = this;
    try {
      while (!this.#hasEnded) {
        const items = this.#again.splice(0, 1);
        if (items.length === 0) {
          const taken = await source.next();
          if (taken.done) break;
          items.push(taken.value, ...(source instanceof Mailbox ? source.takeWaiting(most - 1) : []));
        }
        const group: { readyAt?: number } = {};
        const values = await Promise.all(items.map((item) => this.#pass(item, group)));
        if (group.readyAt === undefined) continue;
        if (items.length > 1 && performance.now() - group.readyAt > MOST_WAIT_MS) this.#again = items;
        else return { done: false, value: values.filter((value) => value !== null) };
      }
    } catch (error) {
      await this.#end(error);
      throw error;
    }
    return this.#end();
  }

  async next(): Promise<IteratorResult<Item>> {
    const group = await this.nextGroup(1);
    return group.done ? DONE : { done: false, value: group.value[0] as Item };
  }

  async #end(error?: unknown): Promise<typeof DONE> {
    if (!this.#hasEnded) {
      this.#hasEnded = true;
      this.onEnd(error);
      await this.source.return?.();
    }
    return DONE;
  }

  return(): Promise<typeof DONE> {
    return this.#end();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}

const asStream = <Item>(source: AsyncIterator<Item>): Stream<Item> =>
  source instanceof Stream ? (source as Stream<Item>) : new Stream(source);

/**
 * Maps a stream and leaves out the nulls. Unlike a generator, it passes `return` on at once, even while it waits
 * for an item, so a subscription ends with its socket. The result takes the place of `from`, which nobody may use again.
 */
export function filterMap<From, To>(
  from: AsyncIterator<From>,
  map: Step<From, To>,
  onEnd: OnEnd = () => {},
): AsyncIterableIterator<To> {
  const { source, steps, onEnd: endInner, mostAtOnce } = asStream(from);
  const endBoth: OnEnd = (error) => {
    onEnd(error);
    endInner(error);
  };
  return new Stream(source, [...steps, map], endBoth, mostAtOnce);
}

/** Lets the items that wait in the stream's mailbox pass its steps together. It suits steps that end at one time for all. */
export function allowGroups<Item>(from: AsyncIterator<Item>): AsyncIterableIterator<Item> {
  const { source, steps, onEnd } = asStream(from);
  return new Stream(source, steps, onEnd, MOST_IN_A_GROUP);
}

/** For a transport, which must write each group at once. A socket write is the dearest part of a notice. */
export function groupsOf<Item>(from: AsyncIterator<Item>): AsyncIterableIterator<Item[]> {
  const stream = asStream(from);
  return {
    next: () => stream.nextGroup(),
    return: () => stream.return(),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
