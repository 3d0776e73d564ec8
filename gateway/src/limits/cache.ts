import { LRUCache } from 'lru-cache';

interface ApolloCache<Value> {
  get(key: string): Promise<Value | undefined>;
  set(key: string, value: Value): Promise<void>;
  delete(key: string): Promise<boolean>;
  clear(): void;
}

// An entry can keep its operation's whole text alive, so their number is bounded too.
const MOST_OPERATIONS = 500;

/** A cache for Apollo, whose own measure only an entry's JSON and miss the text and tokens that it holds on to. */
export function operationCache<Value extends object>(
  maxSize: number,
  sizeOf: (value: Value) => number,
): ApolloCache<Value> {
  const cache = new LRUCache<string, Value>({ max: MOST_OPERATIONS, maxSize, sizeCalculation: sizeOf });
  return {
    get: (key) => Promise.resolve(cache.get(key)),
    set: (key, value) => Promise.resolve(void cache.set(key, value)),
    delete: (key) => Promise.resolve(cache.delete(key)),
    clear: () => cache.clear(),
  };
}
