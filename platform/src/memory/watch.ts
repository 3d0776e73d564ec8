// A watch tells whether any of the shared rows that some work has read has changed since. So what follows from thousands of
// rows can be remembered, and checked in one step.

/** SQL that is typed by hand ends no watch. So remember under a watch only what makes a read show less. */
const LIFE_MS = 3_600_000;

/** A context that has one adds to it each shared row that it loads. Whoever starts one must end it. */
export interface Watch {
  /** False once it has ended, or one of its rows had changed by the last read of the journal. */
  readonly holds: boolean;
  /** How many rows it has. */
  readonly size: number;
  readonly names: readonly string[];
  readonly endsAt: Date;
  add(topic: string, keys: (string | bigint)[]): void;
  /** For work that has used what is remembered under another watch. */
  include(other: Watch): void;
  /** For work that has also depended on the time. */
  endBy(time: Date | null): void;
  end(): void;
}

/** One process's watches. */
export class Watches {
  readonly #all = new Set<Watch>();
  readonly #byName = new Map<string, Set<Watch>>();

  /** A row that may not be kept may have been read from before its entry in the journal, so it cannot be watched either. */
  start(mayKeep: (topic: string, key: string | bigint) => boolean): Watch {
    const [all, byName] = [this.#all, this.#byName];
    const names: string[] = [];
    let until = Date.now() + LIFE_MS;
    function addName(name: string): void {
      const watches = byName.get(name) ?? new Set();
      if (!all.has(watch) || watches.has(watch)) return;
      byName.set(name, watches.add(watch));
      names.push(name);
    }
    const watch: Watch = {
      names,
      get endsAt() {
        return new Date(until);
      },
      get holds() {
        return all.has(watch) && Date.now() < until;
      },
      get size() {
        return names.length;
      },
      add(topic, keys) {
        if (!keys.every((key) => mayKeep(topic, key))) watch.end();
        for (const key of all.has(watch) ? keys : []) addName(`${topic} ${key}`);
      },
      include(other) {
        if (!other.holds) watch.end();
        watch.endBy(other.endsAt);
        for (const name of other.names) addName(name);
      },
      endBy: (time) => void (until = Math.min(until, time?.getTime() ?? Infinity)),
      end() {
        all.delete(watch);
        for (const name of names.splice(0)) {
          const watches = byName.get(name);
          if (watches?.delete(watch) && watches.size === 0) byName.delete(name);
        }
      },
    };
    // While an import is unsettled no row may be kept, and then an account's own rows may be from before it too.
    const mayKeepAnyRow = mayKeep('no topic', '');
    if (mayKeepAnyRow) all.add(watch);
    return watch;
  }

  /** Ends those that have the row, or with no name all of them. */
  end(name?: string): void {
    for (const watch of name === undefined ? this.#all : (this.#byName.get(name) ?? [])) watch.end();
  }
}
