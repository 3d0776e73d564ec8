import { isNewer, type PostKey } from '../hydration/key.ts';

/** Of all the keys that it is given, the newest `limit` from `oldest` on, each once. */
export class NewestKeys {
  /** Newest first. */
  readonly keys: PostKey[] = [];

  constructor(
    private readonly limit: number,
    private readonly oldest: PostKey,
  ) {}

  /** No older entry can be on the page. */
  get cutoff(): PostKey {
    return this.keys[this.limit - 1] ?? this.oldest;
  }

  add(key: PostKey): void {
    const { keys } = this;
    if (isNewer(this.cutoff, key)) return;
    let at = 0;
    for (let end = keys.length; at < end;) {
      const middle = (at + end) >> 1;
      if (isNewer(key, keys[middle] as PostKey)) end = middle;
      else at = middle + 1;
    }
    if (at > 0 && !isNewer(keys[at - 1] as PostKey, key)) return;
    keys.splice(at, 0, key);
    if (keys.length > this.limit) keys.pop();
  }
}
