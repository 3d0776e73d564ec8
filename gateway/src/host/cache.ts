import { LRUCache } from 'lru-cache';

/** A cache in memory, in the form that Apollo's libraries take. Their own do not measure the text that an entry keeps alive. */
export function boundedCache<Value extends {}>(
  bounds: LRUCache.Options<string, Value, unknown>,
): {
  get(key: string): Promise<Value | undefined>;
  set(key: string, value: Value): Promise<void>;
  delete(key: string): Promise<boolean>;
  clear(): void;
} {
  const values = new LRUCache(bounds);
  return {
    get: (key) => Promise.resolve(values.get(key)),
    set: (key, value) => Promise.resolve(void values.set(key, value)),
    delete: (key) => Promise.resolve(values.delete(key)),
    clear: () => values.clear(),
  };
}
